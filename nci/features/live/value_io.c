#include "features/live/value_io.h"

#include "emulator/scoped_pause.h"

#define BYTES_LIMIT ((size_t)256 * 1024)

static bool blame(const char *const *values, size_t index, struct emu_error *err)
{
    return values[1] && emu_fail(err, err->code, "%s: %s", values[index], err->text);
}

static GPtrArray *bind_all(struct session *session, const struct game *game,
                           const char *const *values, bool writing, struct emu_error *err)
{
    g_autoptr(GPtrArray) bindings = g_ptr_array_new_with_free_func((GDestroyNotify)binding_free);
    size_t total = 0;
    for (size_t i = 0; values[i]; i++) {
        struct binding *binding = binding_load(session, game, values[i], writing, err);
        if (!binding) {
            blame(values, i, err);
            return NULL;
        }
        g_ptr_array_add(bindings, binding);
        total += binding->value.type.size;
        if (i == VALUES_LIMIT || total > BYTES_LIMIT) {
            emu_fail(err, EMU_TOO_BIG, "at most %d values, of %zu bytes in all, go in one request",
                     VALUES_LIMIT, BYTES_LIMIT);
            return NULL;
        }
    }
    return g_steal_pointer(&bindings);
}

static bool settle(struct game *game, const GPtrArray *bindings, const char *const *values,
                   struct emu_error *err)
{
    if (bindings_settle(game, bindings, err))
        return true;
    for (unsigned i = 0; i < bindings->len; i++) {
        if (((struct binding *)bindings->pdata[i])->state == BINDING_FAILED)
            return blame(values, i, err);
    }
    return false;
}

struct reading {
    struct session *session;
    const char *const *values;
    GPtrArray *bindings;
};

static bool read_in(struct game *game, void *data, struct emu_error *err)
{
    struct reading *reading = data;
    g_autoptr(GPtrArray) bindings = bind_all(reading->session, game, reading->values, false, err);
    if (bindings && settle(game, bindings, reading->values, err))
        reading->bindings = g_steal_pointer(&bindings);
    return reading->bindings != NULL;
}

GPtrArray *values_read(struct session *session, const char *const *values, struct emu_error *err)
{
    struct reading reading = {.session = session, .values = values};
    session_read(session, read_in, &reading, err);
    return reading.bindings;
}

static bool write_settled(struct game *game, const GPtrArray *bindings, const GPtrArray *encoded,
                          const char *const *values, struct emu_error *err)
{
    g_autoptr(GArray) accesses = g_array_new(FALSE, FALSE, sizeof(struct access));
    for (unsigned i = 0; i < bindings->len; i++)
        binding_plan_write(bindings->pdata[i], encoded->pdata[i], accesses);
    struct access *writes = (struct access *)(void *)accesses->data;
    if (!memory_access(game, writes, accesses->len, 0, err))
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
    g_autoptr(GPtrArray) bindings = game ? bind_all(session, game, values, true, err) : NULL;
    if (!bindings)
        return false;

    g_autoptr(GPtrArray) encoded = g_ptr_array_new_with_free_func(g_free);
    bool needs_pause = false;
    size_t total = 0;
    for (unsigned i = 0; i < bindings->len; i++) {
        const struct binding *binding = bindings->pdata[i];
        const struct type *type = &binding->value.type;
        g_ptr_array_add(encoded, g_malloc(type->size));
        if (!type_encode(type, texts[i], encoded->pdata[i], err))
            return blame(values, i, err);
        needs_pause |= binding_needs_reading(binding);
        total += type->size;
    }
    needs_pause |= bindings->len > 1 && total > emu_limits(game->emu)->frame_write;

    /* Where the game cannot be paused (its menu is open, say), it mostly stands still anyway. */
    struct scoped_pause pause;
    bool still = needs_pause && scoped_pause_begin(&pause, game->emu, NULL);
    /* Reading first keeps a value that runs into a hole from being half written. */
    bool ok = (!(needs_pause || total > 1) || settle(game, bindings, values, err)) &&
              write_settled(game, bindings, encoded, values, err);
    return still ? scoped_pause_end(&pause, ok, err) : ok;
}

void values_format(const GPtrArray *bindings, char separator, GString *out)
{
    for (unsigned i = 0; i < bindings->len; i++) {
        const struct binding *binding = bindings->pdata[i];
        if (i > 0)
            g_string_append_c(out, separator);
        type_format(&binding->value.type, binding->bytes, separator == ' ' && bindings->len > 1,
                    out);
    }
}
