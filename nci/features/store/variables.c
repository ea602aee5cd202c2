#include "features/store/variables.h"

#include "features/store/stored_labels.h"

#include <string.h>
#include <unistd.h>

#define FORMAT "variables"
#define NESTING_LIMIT 8

/* The file last read, good for as long as its file is unchanged. */
struct variables {
    char *path;
    struct name_file *file;
};

struct variables *variables_new(void)
{
    return g_new0(struct variables, 1);
}

static void forget(struct variables *variables)
{
    g_clear_pointer(&variables->path, g_free);
    g_clear_pointer(&variables->file, name_file_free);
}

void variables_free(struct variables *variables)
{
    forget(variables);
    g_free(variables);
}

const struct name_file *variables_own(struct session *session, const struct game *game,
                                      struct emu_error *err)
{
    struct variables *variables = session->variables;
    g_autofree char *path = store_path(game, FORMAT, err);
    if (!path)
        return NULL;
    if (!variables->file || strcmp(path, variables->path) != 0 ||
        !store_stamp_equal(variables->file->stamp, store_stamp_of(path))) {
        forget(variables);
        variables->file = name_file_load(path, FORMAT, err);
        variables->path = g_steal_pointer(&path);
    }
    return variables->file;
}

bool variables_list(struct session *session, const struct game *game, GPtrArray *names,
                    struct emu_error *err)
{
    const struct name_file *own = variables_own(session, game, err);
    const GPtrArray *labels = own ? stored_labels_load(session, game, err) : NULL;
    if (!labels)
        return false;
    for (unsigned i = 0; i < own->names->len; i++)
        g_ptr_array_add(names, g_strdup(own->names->pdata[i]));
    for (unsigned i = 0; i < labels->len; i++) {
        const struct stored_label_file *stored = labels->pdata[i];
        for (unsigned row = 0; row < stored->file->names->len; row++) {
            const char *name = stored->file->names->pdata[row];
            if (!g_hash_table_contains(own->values, name) &&
                stored_labels_holder(labels, name) == stored)
                g_ptr_array_add(names, g_strdup(name));
        }
    }
    return true;
}

/* `*stored` gets the label file that the variable is from, or NULL. */
static const char *find(struct session *session, const struct game *game, const char *name,
                        const struct stored_label_file **stored, struct emu_error *err)
{
    const struct name_file *own = variables_own(session, game, err);
    const char *value = own ? g_hash_table_lookup(own->values, name) : NULL;
    const GPtrArray *labels = own && !value ? stored_labels_load(session, game, err) : NULL;
    *stored = labels ? stored_labels_holder(labels, name) : NULL;
    if (labels && !*stored)
        emu_fail(err, EMU_NOT_FOUND, "this game has no variable \"%s\"", name);
    return *stored ? g_hash_table_lookup((*stored)->file->values, name) : value;
}

const char *variables_get(struct session *session, const struct game *game, const char *name,
                          struct emu_error *err)
{
    const struct stored_label_file *stored = NULL;
    return find(session, game, name, &stored, err);
}

/* `avoid`, if set, is a name that the value must not rest on. */
static bool resolve(struct session *session, const struct game *game, const char *text,
                    const char *avoid, struct value *value, struct emu_error *err)
{
    if (!value_parse(text, value, err))
        return false;
    for (unsigned depth = 0; value->place.base == PLACE_VARIABLE; depth++) {
        if (depth == NESTING_LIMIT || g_strcmp0(value->place.name, avoid) == 0)
            return emu_fail(err, EMU_INVALID,
                            "\"%s\" leads back to itself, or through more than %d variables", text,
                            NESTING_LIMIT);
        struct value variable;
        const char *definition = variables_get(session, game, value->place.name, err);
        if (!definition || !value_parse(definition, &variable, err) ||
            !value_substitute(value, &variable, err))
            return false;
    }
    return true;
}

bool variables_resolve(struct session *session, const struct game *game, const char *text,
                       struct value *value, struct emu_error *err)
{
    return resolve(session, game, text, NULL, value, err);
}

/* Takes `from` away, if set, and makes `to`, if set, stand for `value` or for what `from` did. */
struct edit {
    const char *from, *to, *value;
    bool replace;
};

static bool check_place(struct session *session, const struct game *game, const struct edit *edit,
                        struct emu_error *err)
{
    struct value value;
    struct location location;
    const struct place *place = &value.place;
    return resolve(session, game, edit->value, edit->to, &value, err) &&
           map_locate(game->map, place->base == PLACE_BUS ? NULL : place->name, place->offsets[0],
                      place->depth > 0 ? 1 : value.type.size, false, &location, err);
}

/* "TYPE@NAME" as the new meaning of NAME gives it another type in the same place. */
static char *retyped(struct session *session, const struct game *game, const struct edit *edit)
{
    const char *at = strchr(edit->value, '@');
    const char *old = at && g_strcmp0(at + 1, edit->to) == 0
                          ? variables_get(session, game, edit->to, NULL)
                          : NULL;
    if (!old)
        return g_strdup(edit->value);
    const char *place = strchr(old, '@');
    return g_strdup_printf("%.*s@%s", (int)(at - edit->value), edit->value,
                           place ? place + 1 : old);
}

static bool rewrite(struct session *session, const struct game *game, struct edit edit,
                    struct emu_error *err)
{
    /* A stamp can miss a change within one tick of the clock, and a write must not. */
    forget(session->variables);
    const struct stored_label_file *stored = NULL;
    g_autofree char *given =
        g_strdup(edit.from ? find(session, game, edit.from, &stored, err) : edit.value);
    if (stored)
        return emu_fail(err, EMU_DENIED,
                        "\"%s\" is from the label file %s, and goes only with that file", edit.from,
                        stored->name);
    if (!given)
        return false;
    edit.value = given;
    g_autofree char *value = retyped(session, game, &edit);
    edit.value = value;
    if (edit.to && !check_place(session, game, &edit, err))
        return false;
    if (edit.to && !edit.replace && variables_get(session, game, edit.to, NULL))
        return emu_fail(err, EMU_EXISTS, "the variable \"%s\" exists already", edit.to);
    const struct name_file *file = variables_own(session, game, err);
    if (!file)
        return false;

    g_autoptr(GString) text = name_file_begin(FORMAT);
    unsigned kept = 0;
    for (unsigned i = 0; i < file->names->len; i++) {
        const char *name = file->names->pdata[i];
        if (g_strcmp0(name, edit.from) != 0 && g_strcmp0(name, edit.to) != 0) {
            name_file_add(text, name, g_hash_table_lookup(file->values, name));
            kept++;
        }
    }
    if (edit.to && kept >= VARIABLES_LIMIT)
        return emu_fail(err, EMU_TOO_BIG, "a game has at most %d variables of your own",
                        VARIABLES_LIMIT);
    if (edit.to)
        name_file_add(text, edit.to, edit.value);
    bool ok = name_file_store(text, session->variables->path, err);
    forget(session->variables);
    return ok;
}

static bool apply(struct session *session, struct edit edit, struct emu_error *err)
{
    if (edit.to && !value_check_name(edit.to, err))
        return false;
    g_autoptr(game_t) game = session_game(session, err);
    int lock = game ? store_lock(game, err) : -1;
    if (lock < 0)
        return false;
    bool ok = rewrite(session, game, edit, err);
    close(lock);
    return ok;
}

bool variables_define(struct session *session, const char *name, const char *value, bool replace,
                      struct emu_error *err)
{
    return apply(session, (struct edit){.to = name, .value = value, .replace = replace}, err);
}

bool variables_remove(struct session *session, const char *name, struct emu_error *err)
{
    return apply(session, (struct edit){.from = name}, err);
}

bool variables_rename(struct session *session, const char *from, const char *to,
                      struct emu_error *err)
{
    return apply(session, (struct edit){.from = from, .to = to, .replace = true}, err);
}
