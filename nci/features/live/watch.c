#include "features/live/watch.h"

#include "emulator/control.h"
#include "emulator/observers.h"
#include "emulator/standing.h"
#include "features/live/sampler.h"
#include "features/live/value_io.h"

#include <inttypes.h>
#include <string.h>

/* A pointer that has just moved settles within a few frames; after that its value is unknown. */
#define UNSETTLED_FRAMES (VALUE_POINTER_LIMIT + 2)

struct watch {
    struct sampler_client client;
    struct session *session;
    GArray *values;
    unsigned count;
    struct binding **bindings; /* NULL where the value has no place in this game */
    unsigned unsettled;

    bool by_frame;
    uint64_t first_frame, frame;
    /* A trace observes runs unless the emulator samples by itself. The run's task then reads
     * bindings of its own, since the sampler's may be in the middle of an exchange. */
    struct emu_observer observer;
    struct binding **observed; /* NULL if it does not observe */

    int64_t began;
    GString *last, *next;
    GString *lines;
    size_t taken; /* from the start of `lines` */
    uint64_t missed;
    struct task_event arrived;
    void (*on_line)(void *data);
    trace_fn *on_change;
    void *data;
};

/* What all traces hold. */
static size_t trace_backlogs;

static size_t backlog_of(const struct watch *watch)
{
    return watch->lines->len - watch->taken;
}

static size_t first_line_length(const struct watch *watch)
{
    return strcspn(watch->lines->str + watch->taken, "\n") + 1;
}

static void drop_first_line(struct watch *watch)
{
    size_t length = first_line_length(watch);
    watch->taken += length;
    trace_backlogs -= watch->by_frame ? length : 0;
    if (watch->taken < backlog_of(watch))
        return;
    /* A new one, so that the memory of a long backlog is given back. */
    g_autoptr(GString) old = watch->lines;
    watch->lines = g_string_new(old->str + watch->taken);
    watch->taken = 0;
}

static bool is_too_far_behind(const struct watch *watch)
{
    if (backlog_of(watch) <= WATCH_BACKLOG || (watch->by_frame && trace_backlogs <= TRACE_BACKLOG))
        return false;
    return first_line_length(watch) < backlog_of(watch);
}

static void add_line(struct watch *watch, const char *line)
{
    g_string_append(watch->lines, line);
    trace_backlogs += watch->by_frame ? strlen(line) : 0;
    for (; is_too_far_behind(watch); watch->missed++)
        drop_first_line(watch);
    if (watch->on_line)
        watch->on_line(watch->data);
}

/* `bindings` may be NULL. */
static void report(struct watch *watch, struct binding *const *bindings)
{
    GString *values = g_string_truncate(watch->next, 0);
    for (unsigned i = 0; i < watch->count; i++) {
        const struct binding *binding = bindings ? bindings[i] : NULL;
        g_string_append_c(values, '\t');
        if (binding && binding->state == BINDING_SETTLED)
            type_format(&binding->value.type, binding->bytes, false, values);
        else
            g_string_append_c(values, '?');
    }
    if (g_string_equal(watch->last, values))
        return;
    watch->next = watch->last;
    watch->last = values;
    task_event_fire(&watch->arrived);

    uint64_t stamp = watch->frame - watch->first_frame;
    if (watch->on_change) {
        g_autofree struct binding **none = g_new0(struct binding *, watch->count);
        watch->on_change(watch->data, stamp, bindings ? bindings : none);
        return;
    }
    if (!watch->by_frame)
        stamp = (uint64_t)((loop_now() - watch->began) / MILLISECONDS);
    /* An array of several rows is on one line here. */
    g_autofree char *line = g_strdup_printf("%" PRIu64 "%s\n", stamp, values->str);
    for (char *end = line; (end = strchr(end, '\n')) && end[1];)
        *end = ' ';
    add_line(watch, line);
}

static void unbind(const struct watch *watch, struct binding **bindings)
{
    for (unsigned i = 0; bindings && i < watch->count; i++)
        g_clear_pointer(&bindings[i], binding_unref);
}

static void bind_missing(const struct watch *watch, struct game *game, struct binding **bindings)
{
    for (unsigned i = 0; bindings && i < watch->count; i++) {
        if (bindings[i])
            continue;
        g_autoptr(binding_t) binding = value_bind_at_once(
            watch->session, game, value_list_at(watch->values, i)->text, false, NULL);
        if (binding && binding->value.type.size <= WATCH_SIZE_LIMIT)
            bindings[i] = g_steal_pointer(&binding);
    }
}

static void list(const struct watch *watch, struct binding **bindings, GPtrArray *out)
{
    for (unsigned i = 0; i < watch->count; i++) {
        if (bindings[i])
            g_ptr_array_add(out, binding_ref(bindings[i]));
    }
}

/* Not if they were made after the list that was read. */
static bool were_read(const struct watch *watch, struct binding **bindings)
{
    for (unsigned i = 0; i < watch->count; i++) {
        if (bindings[i] && !bindings[i]->fresh)
            return false;
    }
    return true;
}

static unsigned count_bound(const struct watch *watch)
{
    unsigned bound = 0;
    for (unsigned i = 0; i < watch->count; i++)
        bound += watch->bindings[i] != NULL;
    return bound;
}

static bool on_bind_rest(struct sampler_client *client, struct game *game)
{
    struct watch *watch = (struct watch *)client;
    unsigned before = count_bound(watch);
    bind_missing(watch, game, watch->bindings);
    bind_missing(watch, game, watch->observed);
    client->lacks_places = count_bound(watch) < watch->count;
    return count_bound(watch) > before;
}

static void on_bind(struct sampler_client *client, struct game *game)
{
    struct watch *watch = (struct watch *)client;
    unbind(watch, watch->bindings);
    unbind(watch, watch->observed);
    on_bind_rest(client, game);
    watch->observer.generation = game->status.generation;
}

static void on_list(struct sampler_client *client, GPtrArray *bindings)
{
    struct watch *watch = (struct watch *)client;
    list(watch, watch->bindings, bindings);
}

static void on_sampled(struct sampler_client *client)
{
    struct watch *watch = (struct watch *)client;
    const struct sampler_moment *moment = sampler_moment(watch->session->sampler);
    if (!were_read(watch, watch->bindings) || (watch->by_frame && !moment->known))
        return;
    watch->frame = moment->frame;
    if (watch->by_frame && !watch->on_change && moment->missed > 0) {
        g_autofree char *notice = g_strdup_printf("# missed %" PRIu64 "\n", moment->missed);
        add_line(watch, notice);
    }
    bool settled = true;
    for (unsigned i = 0; i < watch->count; i++)
        settled &= !watch->bindings[i] || watch->bindings[i]->state != BINDING_UNSETTLED;
    watch->unsettled = settled ? 0 : watch->unsettled + 1;
    if (settled || watch->unsettled > UNSETTLED_FRAMES)
        report(watch, watch->bindings);
}

static void on_lose(struct sampler_client *client, const struct emu_error *cause)
{
    (void)cause;
    report((struct watch *)client, NULL);
}

static struct watch *watch_of(struct emu_observer *observer)
{
    return (struct watch *)(void *)((char *)observer - offsetof(struct watch, observer));
}

static void on_list_observed(struct emu_observer *observer, GPtrArray *bindings)
{
    struct watch *watch = watch_of(observer);
    list(watch, watch->observed, bindings);
}

static void on_seen(struct emu_observer *observer, uint64_t frame, bool ran)
{
    (void)ran;
    struct watch *watch = watch_of(observer);
    watch->frame = frame;
    if (were_read(watch, watch->observed))
        report(watch, watch->observed);
}

static bool check_count(const struct session *session, unsigned values, struct emu_error *err)
{
    if (session->watches == WATCHES_LIMIT)
        return emu_fail(err, EMU_TOO_BIG, "at most %d watches can be open", WATCHES_LIMIT);
    return session->watched + values <= WATCH_VALUES_LIMIT ||
           emu_fail(err, EMU_TOO_BIG, "at most %d values can be watched at once",
                    WATCH_VALUES_LIMIT);
}

bool watch_has_room(const struct session *session, const GPtrArray *bindings, struct emu_error *err)
{
    if (!check_count(session, bindings->len, err))
        return false;
    for (unsigned i = 0; i < bindings->len; i++) {
        if (((struct binding *)bindings->pdata[i])->value.type.size > WATCH_SIZE_LIMIT)
            return emu_fail(err, EMU_TOO_BIG, "a watched value has at most %d bytes",
                            WATCH_SIZE_LIMIT);
    }
    return true;
}

static struct watch *watch_new(struct session *session, GArray *values, void *data)
{
    struct watch *watch = g_new(struct watch, 1);
    *watch = (struct watch){
        .client = {.bind = on_bind,
                   .bind_rest = on_bind_rest,
                   .list = on_list,
                   .sampled = on_sampled,
                   .lose = on_lose},
        .observer = {.list = on_list_observed, .seen = on_seen},
        .session = session,
        .values = g_array_ref(values),
        .count = values->len,
        .bindings = g_new0(struct binding *, values->len),
        .began = loop_now(),
        .last = g_string_new(NULL),
        .next = g_string_new(NULL),
        .lines = g_string_new(NULL),
        .data = data,
    };
    session->watches++;
    session->watched += watch->count;
    return watch;
}

struct watch *watch_open(struct session *session, GArray *values, void (*on_line)(void *data),
                         void *data, struct emu_error *err)
{
    g_autoptr(GPtrArray) first = values_read(session, values, err);
    if (!first || !watch_has_room(session, first, err))
        return NULL;
    struct watch *watch = watch_new(session, values, data);
    watch->on_line = on_line;
    report(watch, (struct binding *const *)first->pdata);
    sampler_join(session->sampler, &watch->client);
    sampler_catch_up(session->sampler);
    return watch;
}

/* A step that began unobserved does not count its frames, so the caller has waited for its end. */
static void observe(struct watch *watch)
{
    struct emu *emu = watch->session->emu;
    watch->observed = g_new0(struct binding *, watch->count);
    if (!emu_counts_frames(emu))
        watch->frame = watch->first_frame = emu_frames_observed(emu);
    emu_observe(emu, &watch->observer);
}

static bool join_as_trace(struct watch *watch, struct emu_error *err)
{
    struct session *session = watch->session;
    bool observes = emu_keeps(session->emu) != EMU_KEEPS_ALL;
    if (observes && !emu_lock(session->emu, err))
        return false;
    g_autoptr(game_t) game = session_game(session, err);
    if (game) {
        if (observes)
            observe(watch);
        sampler_follow(session->sampler, game);
        sampler_join(session->sampler, &watch->client);
    }
    if (observes)
        emu_unlock(session->emu);
    return game != NULL;
}

/* The first line comes from a sample too, for only that has its frame. Closes it on failure. */
static struct watch *begin_trace(struct watch *watch, struct emu_error *err)
{
    struct loop *loop = emu_loop(watch->session->emu);
    watch->by_frame = true;
    bool ok = join_as_trace(watch, err);
    if (ok && !watch->observed)
        ok = sampler_commit(watch->session->sampler, err);
    /* The game may have just changed to one that has none of the values. */
    if (ok && count_bound(watch) == 0)
        report(watch, NULL);
    while (ok && watch->last->len == 0) {
        task_event_wait(loop, &watch->arrived, -1, NEVER);
        ok = task_may_continue(loop, err);
    }
    if (ok)
        return watch;
    watch_close(watch);
    return NULL;
}

struct watch *trace_open(struct session *session, GArray *values, void (*on_line)(void *data),
                         void *data, struct emu_error *err)
{
    g_autoptr(GPtrArray) first = values_read(session, values, err);
    if (!first || !watch_has_room(session, first, err))
        return NULL;
    struct watch *watch = watch_new(session, values, data);
    watch->on_line = on_line;
    return begin_trace(watch, err);
}

struct watch *trace_follow(struct session *session, GArray *values, trace_fn *on_change, void *data,
                           struct emu_error *err)
{
    if (!check_count(session, values->len, err))
        return NULL;
    struct watch *watch = watch_new(session, values, data);
    watch->on_change = on_change;
    return begin_trace(watch, err);
}

void watch_close(struct watch *watch)
{
    emu_unobserve(watch->session->emu, &watch->observer);
    sampler_leave(watch->session->sampler, &watch->client);
    watch->session->watches--;
    watch->session->watched -= watch->count;
    trace_backlogs -= watch->by_frame ? backlog_of(watch) : 0;
    unbind(watch, watch->bindings);
    unbind(watch, watch->observed);
    g_free(watch->bindings);
    g_free(watch->observed);
    g_array_unref(watch->values);
    g_string_free(watch->last, TRUE);
    g_string_free(watch->next, TRUE);
    g_string_free(watch->lines, TRUE);
    g_free(watch);
}

bool watch_has_line(const struct watch *watch)
{
    return backlog_of(watch) > 0;
}

bool watch_await(struct watch *watch, struct emu_error *err)
{
    struct loop *loop = emu_loop(watch->session->emu);
    while (!watch_has_line(watch)) {
        task_event_wait(loop, &watch->arrived, -1, NEVER);
        if (!task_may_continue(loop, err))
            return false;
    }
    return true;
}

char *watch_take(struct watch *watch)
{
    if (watch->missed > 0) {
        char *notice = g_strdup_printf("# missed %" PRIu64 "\n", watch->missed);
        watch->missed = 0;
        return notice;
    }
    char *line = g_strndup(watch->lines->str + watch->taken, first_line_length(watch));
    drop_first_line(watch);
    return line;
}
