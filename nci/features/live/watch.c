#include "features/live/watch.h"

#include "features/live/sampler.h"
#include "features/live/value_io.h"

#include <inttypes.h>
#include <string.h>

/* A pointer that has just moved settles within a few frames; after that its value is unknown. */
#define UNSETTLED_FRAMES (VALUE_POINTER_LIMIT + 2)

struct watch {
    struct ticker_client client;
    struct session *session;
    char **values;
    size_t count;
    struct game *game;
    struct tracker **trackers; /* NULL where the value has no place in this game */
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

static void report_trackers(struct watch *watch, struct tracker *const *trackers)
{
    g_autoptr(GString) values = g_string_new(NULL);
    for (size_t i = 0; i < watch->count; i++) {
        const struct tracker *tracker = trackers ? trackers[i] : NULL;
        g_string_append_c(values, '\t');
        if (tracker && tracker->state == TRACKER_SETTLED)
            type_format(&tracker->value.type, tracker->bytes, false, values);
        else
            g_string_append_c(values, '?');
    }
    report(watch, values);
}

static void unbind(struct watch *watch)
{
    for (size_t i = 0; i < watch->count; i++)
        g_clear_pointer(&watch->trackers[i], tracker_free);
    g_clear_pointer(&watch->game, game_unref);
}

static void watch_plan(struct ticker_client *client, struct game *game, GArray *accesses)
{
    struct watch *watch = (struct watch *)client;
    if (game != watch->game) {
        unbind(watch);
        watch->game = game_ref(game);
        for (size_t i = 0; i < watch->count; i++) {
            watch->trackers[i] = tracker_new(watch->session, game, watch->values[i], false, NULL);
            if (watch->trackers[i] && watch->trackers[i]->value.type.size > WATCH_SIZE_LIMIT)
                g_clear_pointer(&watch->trackers[i], tracker_free);
        }
    }
    for (size_t i = 0; i < watch->count; i++) {
        if (watch->trackers[i])
            tracker_plan(watch->trackers[i], accesses);
    }
}

static void watch_digest(struct ticker_client *client, struct game *game, const GArray *accesses)
{
    struct watch *watch = (struct watch *)client;
    bool settled = true;
    for (size_t i = 0; i < watch->count; i++) {
        if (watch->trackers[i]) {
            tracker_digest(watch->trackers[i], game, accesses);
            settled &= watch->trackers[i]->state != TRACKER_UNSETTLED;
        }
    }
    watch->unsettled = settled ? 0 : watch->unsettled + 1;
    if (settled || watch->unsettled > UNSETTLED_FRAMES)
        report_trackers(watch, watch->trackers);
}

static void watch_lose(struct ticker_client *client, const struct emu_error *cause)
{
    (void)cause;
    report_trackers((struct watch *)client, NULL);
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
        if (((struct tracker *)first->pdata[i])->value.type.size > WATCH_SIZE_LIMIT)
            return emu_fail(err, EMU_TOO_BIG, "a watched value has at most %d bytes",
                            WATCH_SIZE_LIMIT);
    }
    return true;
}

struct watch *watch_open(struct session *session, const char *const *values,
                         void (*on_line)(void *data), void *data, struct emu_error *err)
{
    g_autoptr(GPtrArray) first = values_read(session, values, err);
    if (!first || !check_limits(session, first, err))
        return NULL;

    struct watch *watch = g_new(struct watch, 1);
    *watch = (struct watch){
        .client = {.plan = watch_plan, .digest = watch_digest, .lose = watch_lose},
        .session = session,
        .values = g_strdupv((char **)values),
        .count = first->len,
        .trackers = g_new0(struct tracker *, first->len),
        .began = loop_now(),
        .last = g_string_new(NULL),
        .on_line = on_line,
        .data = data,
    };
    report_trackers(watch, (struct tracker *const *)first->pdata);
    session->watches++;
    session->watched += watch->count;
    ticker_join(session->ticker, &watch->client);
    return watch;
}

void watch_close(struct watch *watch)
{
    ticker_leave(watch->session->ticker, &watch->client);
    watch->session->watches--;
    watch->session->watched -= watch->count;
    unbind(watch);
    g_free(watch->trackers);
    g_strfreev(watch->values);
    g_string_free(watch->last, TRUE);
    g_queue_clear_full(&watch->lines, g_free);
    g_free(watch);
}

bool watch_has_line(const struct watch *watch)
{
    return watch->lines.length > 0;
}

char *watch_next(struct watch *watch, struct emu_error *err)
{
    struct loop *loop = emu_loop(watch->session->emu);
    while (!watch_has_line(watch)) {
        task_event_wait(loop, &watch->arrived, -1, NEVER);
        if (!task_may_continue(loop, err))
            return NULL;
    }
    if (watch->missed > 0) {
        char *notice = g_strdup_printf("# missed %" PRIu64 "\n", watch->missed);
        watch->missed = 0;
        return notice;
    }
    char *line = g_queue_pop_head(&watch->lines);
    watch->backlog -= strlen(line);
    return line;
}
