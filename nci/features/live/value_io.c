#include "features/live/value_io.h"

#include "base/text.h"
#include "emulator/scoped_pause.h"
#include "features/store/variables.h"
#include "model/compound.h"

#include <string.h>

#define BYTES_LIMIT ((size_t)256 * 1024)

static bool is_several(const GArray *values)
{
    return values && values->len > 1;
}

static bool blame(const GArray *values, unsigned index, struct emu_error *err)
{
    err = EMU_ERROR_OR_OWN(err);
    return is_several(values) &&
           emu_fail(err, err->code, "%s: %s", value_list_at(values, index)->text, err->text);
}

struct binding *value_bind(struct session *session, const struct game *game,
                           const struct listed_value *value, bool writing, struct emu_error *err)
{
    struct value resolved = value->value;
    if (!variables_substitute(session, game, value->text, &resolved, err))
        return NULL;
    return binding_new(game->map, &resolved, writing, err);
}

struct binding *value_bind_text(struct session *session, const struct game *game, const char *text,
                                bool writing, struct emu_error *err)
{
    struct listed_value value = {.text = (char *)text};
    return value_parse(text, &value.value, err) ? value_bind(session, game, &value, writing, err)
                                                : NULL;
}

struct binding *value_bind_at_once(struct session *session, const struct game *game,
                                   const char *text, bool writing, struct emu_error *err)
{
    struct value resolved;
    if (!variables_resolve(session, game, text, &resolved, err))
        return NULL;
    return binding_new(game->map, &resolved, writing, err);
}

/* Looking a name up costs system calls, so it is left to those that rest on other names. */
struct binding *value_bind_listed(struct session *session, const struct game *game,
                                  const char *name, const char *definition, struct emu_error *err)
{
    struct value value;
    bool direct = value_parse(definition, &value, NULL) && value.place.base != PLACE_VARIABLE;
    return value_bind_at_once(session, game, direct ? definition : name, false, err);
}

static GPtrArray *bind_all(struct session *session, const struct game *game, const GArray *values,
                           bool writing, struct emu_error *err)
{
    g_autoptr(GPtrArray) bindings = bindings_new();
    size_t total = 0;
    for (unsigned i = 0; i < values->len; i++) {
        struct binding *binding = value_bind(session, game, value_list_at(values, i), writing, err);
        if (!binding) {
            blame(values, i, err);
            return NULL;
        }
        g_ptr_array_add(bindings, binding);
        total += MAX(binding->value.type.size, type_weight(&binding->value.type));
        if (i == VALUES_LIMIT || total > BYTES_LIMIT) {
            emu_fail(err, EMU_TOO_BIG, "at most %d values, of %zu bytes in all, go in one request",
                     VALUES_LIMIT, BYTES_LIMIT);
            return NULL;
        }
    }
    return g_steal_pointer(&bindings);
}

static bool in_one_frame(void *game, struct access *accesses, size_t count, struct emu_error *err)
{
    return memory_access(game, accesses, count, ACCESS_ONE_FRAME, err);
}

static bool while_paused(void *game, struct access *accesses, size_t count, struct emu_error *err)
{
    return memory_access(game, accesses, count, 0, err);
}

static bool follow(struct game *game, const GPtrArray *bindings, struct emu_error *err)
{
    err = EMU_ERROR_OR_OWN(err);
    struct scoped_pause pause;
    if (bindings_follow(bindings, in_one_frame, game, err))
        return true;
    if (err->code != EMU_TORN || !scoped_pause_begin(&pause, game->emu, NULL))
        return false;
    return scoped_pause_end(&pause, bindings_follow(bindings, while_paused, game, err), err);
}

static bool none_failed(const GPtrArray *bindings, const GArray *values, struct emu_error *err)
{
    err = EMU_ERROR_OR_OWN(err);
    for (unsigned i = 0; i < bindings->len; i++) {
        const struct binding *binding = bindings->pdata[i];
        if (binding->state == BINDING_FAILED) {
            *err = binding->failure;
            return blame(values, i, err);
        }
    }
    return true;
}

bool bindings_read(struct game *game, const GPtrArray *bindings, const GArray *values,
                   struct emu_error *err)
{
    return follow(game, bindings, err) && none_failed(bindings, values, err);
}

bool bindings_check(struct game *game, const GPtrArray *bindings, const GArray *values,
                    struct emu_error *err)
{
    g_autoptr(GPtrArray) fixed = g_ptr_array_new();
    for (unsigned i = 0; i < bindings->len; i++) {
        if (!binding_moves(bindings->pdata[i]))
            g_ptr_array_add(fixed, bindings->pdata[i]);
    }
    if (fixed->len > 0 && !bindings_follow(fixed, while_paused, game, err))
        return false;
    return none_failed(bindings, values, err);
}

struct reading {
    struct session *session;
    const GArray *values;
    GPtrArray *bindings;
};

static bool read_in(struct game *game, void *data, struct emu_error *err)
{
    struct reading *reading = data;
    g_autoptr(GPtrArray) bindings = bind_all(reading->session, game, reading->values, false, err);
    if (bindings && bindings_read(game, bindings, reading->values, err))
        reading->bindings = g_steal_pointer(&bindings);
    return reading->bindings != NULL;
}

GPtrArray *values_read(struct session *session, const GArray *values, struct emu_error *err)
{
    err = EMU_ERROR_OR_OWN(err);
    struct reading reading = {.session = session, .values = values};
    session_read(session, read_in, &reading, err);
    return reading.bindings;
}

bool values_check(struct session *session, const GArray *values, struct emu_error *err)
{
    g_autoptr(game_t) game = session_game(session, err);
    g_autoptr(GPtrArray) bindings = game ? bind_all(session, game, values, false, err) : NULL;
    return bindings && bindings_check(game, bindings, values, err);
}

static bool write_settled(struct game *game, const GPtrArray *bindings, const GArray *values,
                          struct emu_error *err)
{
    err = EMU_ERROR_OR_OWN(err);
    g_autoptr(GArray) accesses = g_array_new(FALSE, FALSE, sizeof(struct access));
    g_autoptr(GArray) owners = g_array_new(FALSE, FALSE, sizeof(unsigned));
    for (unsigned i = 0; i < bindings->len; i++) {
        binding_plan_write(bindings->pdata[i], accesses);
        while (owners->len < accesses->len)
            g_array_append_val(owners, i);
    }
    struct access *writes = (struct access *)(void *)accesses->data;
    if (!memory_access(game, writes, accesses->len, 0, err))
        return false;
    for (unsigned i = 0; i < accesses->len; i++) {
        if (!writes[i].stopped.stop)
            continue;
        emu_span_error(&writes[i].stopped, err);
        return is_several(values) &&
               emu_fail(err, err->code, "%s: %s (others may have been written)",
                        value_list_at(values, g_array_index(owners, unsigned, i))->text, err->text);
    }
    return true;
}

bool bindings_write(struct game *game, const GPtrArray *bindings, const GArray *values,
                    struct emu_error *err)
{
    err = EMU_ERROR_OR_OWN(err);
    bool needs_pause = false;
    bool has_parts = bindings->len > 1;
    size_t total = 0;
    for (unsigned i = 0; i < bindings->len; i++) {
        const struct binding *binding = bindings->pdata[i];
        has_parts |= type_is_compound(&binding->value.type);
        needs_pause |= binding_needs_reading(binding);
        total += binding->value.type.size;
    }
    needs_pause |= has_parts && total > emu_limits(game->emu)->frame_write;

    /* Where the game cannot be paused (its menu is open, say), it mostly stands still anyway. */
    struct scoped_pause pause;
    bool paused = needs_pause && scoped_pause_begin(&pause, game->emu, NULL);
    /* Reading first keeps a value that runs into a hole from being half written. */
    bool reads_first = needs_pause || total > 1;
    bool ok = (!reads_first || bindings_read(game, bindings, values, err)) &&
              write_settled(game, bindings, values, err);
    return paused ? scoped_pause_end(&pause, ok, err) : ok;
}

/* Values that are bound for writing. */
struct writing {
    struct game *game;
    GPtrArray *bindings;
};

static void writing_clear(struct writing *writing)
{
    g_clear_pointer(&writing->bindings, g_ptr_array_unref);
    g_clear_pointer(&writing->game, game_unref);
}

typedef struct writing writing_t;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(writing_t, writing_clear)

static bool begin_writing(struct session *session, const GArray *values, struct writing *writing,
                          struct emu_error *err)
{
    writing->game = emu_may_change(session->emu, err) ? session_game(session, err) : NULL;
    writing->bindings = writing->game ? bind_all(session, writing->game, values, true, err) : NULL;
    return writing->bindings != NULL;
}

static bool write_texts(const struct writing *writing, const GArray *values,
                        const char *const *texts, struct emu_error *err)
{
    err = EMU_ERROR_OR_OWN(err);
    for (unsigned i = 0; i < writing->bindings->len; i++) {
        if (!binding_want(writing->bindings->pdata[i], texts[i], err))
            return blame(values, i, err);
    }
    return bindings_write(writing->game, writing->bindings, values, err);
}

bool values_write(struct session *session, const GArray *values, const char *const *texts,
                  struct emu_error *err)
{
    g_auto(writing_t) writing = {0};
    return begin_writing(session, values, &writing, err) &&
           write_texts(&writing, values, texts, err);
}

static const struct type *type_at(const GPtrArray *bindings, unsigned index)
{
    return &((const struct binding *)bindings->pdata[index])->value.type;
}

static bool write_line(const struct writing *writing, const GArray *values, const char *line,
                       struct emu_error *err)
{
    /* A lone value gets the whole line, which may be text with blanks in it. */
    g_auto(GStrv) words = text_words(line, values->len > 1 ? " \t," : "");
    size_t wanted = 0;
    for (unsigned i = 0; i < values->len; i++)
        wanted += compound_words(type_at(writing->bindings, i));
    if (g_strv_length(words) != wanted)
        return emu_fail(err, EMU_INVALID, "write %zu value(s) here, not %u", wanted,
                        g_strv_length(words));

    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    char **word = words;
    for (unsigned i = 0; i < values->len; i++) {
        GString *text = g_string_new(*word++);
        for (size_t left = compound_words(type_at(writing->bindings, i)); left > 1; left--)
            g_string_append_printf(text, " %s", *word++);
        g_ptr_array_add(texts, g_string_free(text, FALSE));
    }
    return write_texts(writing, values, (const char *const *)texts->pdata, err);
}

bool values_write_text(struct session *session, const GArray *values, const char *text,
                       struct emu_error *err)
{
    g_auto(writing_t) writing = {0};
    if (!begin_writing(session, values, &writing, err))
        return false;
    if (values->len == 1 && type_is_compound(type_at(writing.bindings, 0)))
        return write_texts(&writing, values, &text, err);

    g_auto(GStrv) lines = text_words(text, "\n");
    bool any = false;
    for (char **line = lines; *line; line++) {
        if (*g_strstrip(*line) && !write_line(&writing, values, *line, err))
            return false;
        any |= **line != '\0';
    }
    return any || write_line(&writing, values, "", err);
}

void values_format(const GPtrArray *bindings, char separator, GString *out)
{
    for (unsigned i = 0; i < bindings->len; i++) {
        const struct binding *binding = bindings->pdata[i];
        if (i > 0)
            g_string_append_c(out, separator);
        if (bindings->len == 1 && separator == ' ')
            compound_format(&binding->value.type, binding->bytes, out);
        else
            type_format(&binding->value.type, binding->bytes, separator == ' ', out);
    }
}
