#include "features/live/value_io.h"

#include "emulator/scoped_pause.h"

#define BYTES_LIMIT ((size_t)256 * 1024)
/* Writes of this many bytes in all fit one datagram, however they are scattered. */
#define ONE_FRAME_WRITE 16

static bool blame(const char *const *values, size_t index, struct emu_error *err)
{
    return values[1] && emu_fail(err, err->code, "%s: %s", values[index], err->text);
}

static GPtrArray *bind_all(struct session *session, const struct game *game,
                           const char *const *values, bool writing, struct emu_error *err)
{
    g_autoptr(GPtrArray) trackers = g_ptr_array_new_with_free_func((GDestroyNotify)tracker_free);
    size_t total = 0;
    for (size_t i = 0; values[i]; i++) {
        struct tracker *tracker = tracker_new(session, game, values[i], writing, err);
        if (!tracker) {
            blame(values, i, err);
            return NULL;
        }
        g_ptr_array_add(trackers, tracker);
        total += tracker->value.type.size;
        if (i == VALUES_LIMIT || total > BYTES_LIMIT) {
            emu_fail(err, EMU_TOO_BIG, "at most %d values, of %zu bytes in all, go in one request",
                     VALUES_LIMIT, BYTES_LIMIT);
            return NULL;
        }
    }
    return g_steal_pointer(&trackers);
}

static bool settle(struct game *game, const GPtrArray *trackers, const char *const *values,
                   struct emu_error *err)
{
    if (trackers_settle(game, trackers, err))
        return true;
    for (unsigned i = 0; i < trackers->len; i++) {
        if (((struct tracker *)trackers->pdata[i])->state == TRACKER_FAILED)
            return blame(values, i, err);
    }
    return false;
}

struct reading {
    struct session *session;
    const char *const *values;
    GPtrArray *trackers;
};

static bool read_in(struct game *game, void *data, struct emu_error *err)
{
    struct reading *reading = data;
    g_autoptr(GPtrArray) trackers = bind_all(reading->session, game, reading->values, false, err);
    if (trackers && settle(game, trackers, reading->values, err))
        reading->trackers = g_steal_pointer(&trackers);
    return reading->trackers != NULL;
}

GPtrArray *values_read(struct session *session, const char *const *values, struct emu_error *err)
{
    struct reading reading = {.session = session, .values = values};
    session_read(session, read_in, &reading, err);
    return reading.trackers;
}

static bool write_settled(struct game *game, const GPtrArray *trackers, const GPtrArray *encoded,
                          const char *const *values, struct emu_error *err)
{
    g_autoptr(GArray) accesses = g_array_new(FALSE, FALSE, sizeof(struct access));
    for (unsigned i = 0; i < trackers->len; i++)
        tracker_plan_write(trackers->pdata[i], encoded->pdata[i], accesses);
    struct access *writes = (struct access *)(void *)accesses->data;
    if (!access_run(game, writes, accesses->len, 0, err))
        return false;
    for (unsigned i = 0; i < accesses->len; i++) {
        if (!writes[i].stopped.stop)
            continue;
        emu_span_error(&writes[i].stopped, err);
        return values[1] && emu_fail(err, err->code, "%s: %s (others may have been written)",
                                     values[i], err->text);
    }
    return true;
}

bool values_write(struct session *session, const char *const *values, const char *const *texts,
                  struct emu_error *err)
{
    if (!emu_may_change(session->emu, err))
        return false;
    g_autoptr(game_t) game = session_game(session, err);
    g_autoptr(GPtrArray) trackers = game ? bind_all(session, game, values, true, err) : NULL;
    if (!trackers)
        return false;

    g_autoptr(GPtrArray) encoded = g_ptr_array_new_with_free_func(g_free);
    bool needs_stillness = false;
    size_t total = 0;
    for (unsigned i = 0; i < trackers->len; i++) {
        const struct tracker *tracker = trackers->pdata[i];
        const struct type *type = &tracker->value.type;
        g_ptr_array_add(encoded, g_malloc(type->size));
        if (!type_encode(type, texts[i], encoded->pdata[i], err))
            return blame(values, i, err);
        needs_stillness |= tracker_needs_reading(tracker);
        total += type->size;
    }
    needs_stillness |= trackers->len > 1 && total > ONE_FRAME_WRITE;

    /* Where the game cannot be paused (its menu is open, say), it mostly stands still anyway. */
    struct stillness stillness;
    bool still = needs_stillness && stillness_begin(&stillness, game->emu, NULL);
    /* Reading first keeps a value that runs into a hole from being half written. */
    bool ok = (!(needs_stillness || total > 1) || settle(game, trackers, values, err)) &&
              write_settled(game, trackers, encoded, values, err);
    return still ? stillness_end(&stillness, ok, err) : ok;
}

void values_format(const GPtrArray *trackers, char separator, GString *out)
{
    for (unsigned i = 0; i < trackers->len; i++) {
        const struct tracker *tracker = trackers->pdata[i];
        if (i > 0)
            g_string_append_c(out, separator);
        type_format(&tracker->value.type, tracker->bytes, separator == ' ' && trackers->len > 1,
                    out);
    }
}
