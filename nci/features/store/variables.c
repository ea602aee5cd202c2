#include "features/store/variables.h"

#include "features/store/stored_labels.h"

#include <string.h>
#include <unistd.h>

#define FORMAT "variables"
#define NESTING_LIMIT 8

/* The table last read, good for as long as its file is unchanged. */
struct variables {
    char *path;
    struct table *table;
};

struct variables *variables_new(void)
{
    return g_new0(struct variables, 1);
}

static void forget(struct variables *variables)
{
    g_clear_pointer(&variables->path, g_free);
    g_clear_pointer(&variables->table, table_free);
}

void variables_free(struct variables *variables)
{
    forget(variables);
    g_free(variables);
}

const struct table *variables_own(struct session *session, const struct game *game,
                                  struct emu_error *err)
{
    struct variables *variables = session->variables;
    g_autofree char *path = store_path(game, FORMAT, err);
    if (!path)
        return NULL;
    if (!variables->table || strcmp(path, variables->path) != 0 ||
        !store_stamp_equal(variables->table->stamp, store_stamp_of(path))) {
        forget(variables);
        variables->table = table_load(path, FORMAT, err);
        variables->path = g_steal_pointer(&path);
    }
    return variables->table;
}

bool variables_list(struct session *session, const struct game *game, GPtrArray *names,
                    struct emu_error *err)
{
    const struct table *own = variables_own(session, game, err);
    const GPtrArray *imports = own ? imports_load(session, game, err) : NULL;
    if (!imports)
        return false;
    for (unsigned i = 0; i < own->names->len; i++)
        g_ptr_array_add(names, g_strdup(own->names->pdata[i]));
    for (unsigned i = 0; i < imports->len; i++) {
        const struct import *import = imports->pdata[i];
        for (unsigned row = 0; row < import->table->names->len; row++) {
            const char *name = import->table->names->pdata[row];
            if (!g_hash_table_contains(own->values, name) &&
                imports_holder(imports, name) == import)
                g_ptr_array_add(names, g_strdup(name));
        }
    }
    return true;
}

/* `*import` gets the label file that the variable is from, or NULL. */
static const char *find(struct session *session, const struct game *game, const char *name,
                        const struct import **import, struct emu_error *err)
{
    const struct table *own = variables_own(session, game, err);
    const char *value = own ? g_hash_table_lookup(own->values, name) : NULL;
    const GPtrArray *imports = own && !value ? imports_load(session, game, err) : NULL;
    *import = imports ? imports_holder(imports, name) : NULL;
    if (imports && !*import)
        emu_fail(err, EMU_NOT_FOUND, "this game has no variable \"%s\"", name);
    return *import ? g_hash_table_lookup((*import)->table->values, name) : value;
}

const char *variables_get(struct session *session, const struct game *game, const char *name,
                          struct emu_error *err)
{
    const struct import *import = NULL;
    return find(session, game, name, &import, err);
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
           game_locate(game, place->base == PLACE_BUS ? NULL : place->name, place->offsets[0],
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
    const struct import *import = NULL;
    g_autofree char *given =
        g_strdup(edit.from ? find(session, game, edit.from, &import, err) : edit.value);
    if (import)
        return emu_fail(err, EMU_DENIED,
                        "\"%s\" is from the label file %s, and goes only with that file", edit.from,
                        import->name);
    if (!given)
        return false;
    edit.value = given;
    g_autofree char *value = retyped(session, game, &edit);
    edit.value = value;
    if (edit.to && !check_place(session, game, &edit, err))
        return false;
    if (edit.to && !edit.replace && variables_get(session, game, edit.to, NULL))
        return emu_fail(err, EMU_EXISTS, "the variable \"%s\" exists already", edit.to);
    const struct table *table = variables_own(session, game, err);
    if (!table)
        return false;

    g_autoptr(GString) text = table_begin(FORMAT);
    unsigned kept = 0;
    for (unsigned i = 0; i < table->names->len; i++) {
        const char *name = table->names->pdata[i];
        if (g_strcmp0(name, edit.from) != 0 && g_strcmp0(name, edit.to) != 0) {
            table_add(text, name, g_hash_table_lookup(table->values, name));
            kept++;
        }
    }
    if (edit.to && kept >= VARIABLES_LIMIT)
        return emu_fail(err, EMU_TOO_BIG, "a game has at most %d variables of your own",
                        VARIABLES_LIMIT);
    if (edit.to)
        table_add(text, edit.to, edit.value);
    bool ok = table_store(text, session->variables->path, err);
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
