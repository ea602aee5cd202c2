#include "features/live/watch.h"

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

    int64_t began;
    GString *last;
    GQueue lines;
    size_t backlog;
    uint64_t missed;
    struct task_event arrived;
    void (*on_line)(void *data);
    void *data;
};

static void report(struct watch *watch, const GString *values)
{
    if (watch->last->len > 0 && g_string_equal(watch->last, values))
        return;
    g_string_assign(watch->last, values->str);
    char *line =
        g_strdup_printf("%" PRId64 "%s\n", (loop_now() - watch->began) / MILLISECONDS, values->str);
    g_queue_push_tail(&watch->lines, line);
    watch->backlog += strlen(line);
    while (watch->backlog > WATCH_BACKLOG && watch->lines.length > 1) {
        g_autofree char *oldest = g_queue_pop_head(&watch->lines);
        watch->backlog -= strlen(oldest);
        watch->missed++;
    }
    task_event_fire(&watch->arrived);
    if (watch->on_line)
        watch->on_line(watch->data);
}

static void report_bindings(struct watch *watch, struct binding *const *bindings)
{
    g_autoptr(GString) values = g_string_new(NULL);
    for (unsigned i = 0; i < watch->count; i++) {
        const struct binding *binding = bindings ? bindings[i] : NULL;
        g_string_append_c(values, '\t');
        if (binding && binding->state == BINDING_SETTLED)
            type_format(&binding->value.type, binding->bytes, false, values);
        else
            g_string_append_c(values, '?');
    }
    report(watch, values);
}

static void unbind(struct watch *watch)
{
    for (unsigned i = 0; i < watch->count; i++)
        g_clear_pointer(&watch->bindings[i], binding_unref);
}

static void on_bind(struct sampler_client *client, struct game *game)
{
    struct watch *watch = (struct watch *)client;
    unbind(watch);
    for (unsigned i = 0; i < watch->count; i++) {
        g_autoptr(binding_t) binding = value_bind_at_once(
            watch->session, game, value_list_at(watch->values, i)->text, false, NULL);
        if (binding && binding->value.type.size <= WATCH_SIZE_LIMIT)
            watch->bindings[i] = g_steal_pointer(&binding);
    }
}

static void on_list(struct sampler_client *client, GPtrArray *bindings)
{
    struct watch *watch = (struct watch *)client;
    for (unsigned i = 0; i < watch->count; i++) {
        if (watch->bindings[i])
            g_ptr_array_add(bindings, binding_ref(watch->bindings[i]));
    }
}

static void on_sampled(struct sampler_client *client)
{
    struct watch *watch = (struct watch *)client;
    bool settled = true;
    for (unsigned i = 0; i < watch->count; i++)
        settled &= !watch->bindings[i] || watch->bindings[i]->state != BINDING_UNSETTLED;
    watch->unsettled = settled ? 0 : watch->unsettled + 1;
    if (settled || watch->unsettled > UNSETTLED_FRAMES)
        report_bindings(watch, watch->bindings);
}

static void on_lose(struct sampler_client *client, const struct emu_error *cause)
{
    (void)cause;
    report_bindings((struct watch *)client, NULL);
}

static bool check_limits(const struct session *session, const GPtrArray *first,
                         struct emu_error *err)
{
    if (session->watches == WATCHES_LIMIT)
        return emu_fail(err, EMU_TOO_BIG, "at most %d watches can be open", WATCHES_LIMIT);
    if (session->watched + first->len > WATCH_VALUES_LIMIT)
        return emu_fail(err, EMU_TOO_BIG, "at most %d values can be watched at once",
                        WATCH_VALUES_LIMIT);
    for (unsigned i = 0; i < first->len; i++) {
        if (((struct binding *)first->pdata[i])->value.type.size > WATCH_SIZE_LIMIT)
            return emu_fail(err, EMU_TOO_BIG, "a watched value has at most %d bytes",
                            WATCH_SIZE_LIMIT);
    }
    return true;
}

struct watch *watch_open(struct session *session, GArray *values, void (*on_line)(void *data),
                         void *data, struct emu_error *err)
{
    g_autoptr(GPtrArray) first = values_read(session, values, err);
    if (!first || !check_limits(session, first, err))
        return NULL;

    struct watch *watch = g_new(struct watch, 1);
    *watch = (struct watch){
        .client = {.bind = on_bind, .list = on_list, .sampled = on_sampled, .lose = on_lose},
        .session = session,
        .values = g_array_ref(values),
        .count = first->len,
        .bindings = g_new0(struct binding *, first->len),
        .began = loop_now(),
        .last = g_string_new(NULL),
        .on_line = on_line,
        .data = data,
    };
    report_bindings(watch, (struct binding *const *)first->pdata);
    session->watches++;
    session->watched += watch->count;
    sampler_join(session->sampler, &watch->client);
    sampler_catch_up(session->sampler);
    return watch;
}

void watch_close(struct watch *watch)
{
    sampler_leave(watch->session->sampler, &watch->client);
    watch->session->watches--;
    watch->session->watched -= watch->count;
    unbind(watch);
    g_free(watch->bindings);
    g_array_unref(watch->values);
    g_string_free(watch->last, TRUE);
    g_queue_clear_full(&watch->lines, g_free);
    g_free(watch);
}

bool watch_has_line(const struct watch *watch)
{
    return watch->lines.length > 0;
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
    char *line = g_queue_pop_head(&watch->lines);
    watch->backlog -= strlen(line);
    return line;
}
