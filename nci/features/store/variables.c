#include "features/store/variables.h"

#include "base/work.h"
#include "features/store/following.h"
#include "features/store/previous.h"
#include "features/store/stored_labels.h"
#include "features/store/types.h"

#include <string.h>

/* The file last read, good for as long as it is unchanged. */
struct variables {
    struct name_file *file;
    struct task_lock loading; /* or each of a crowd would load its own copy */
    struct task_lock editing;
};

/* Whose names are looked up, and whether a file that has changed can be left to the worker. */
struct scope {
    struct session *session;
    const struct game *game;
    bool may_wait;
    bool is_edit; /* it holds `editing` */
};

struct variables *variables_new(void)
{
    return g_new0(struct variables, 1);
}

static void forget(struct variables *variables)
{
    g_clear_pointer(&variables->file, name_file_unref);
}

void variables_free(struct variables *variables)
{
    forget(variables);
    g_free(variables);
}

static struct name_file *load_own(struct scope scope, struct emu_error *err)
{
    struct variables *variables = scope.session->variables;
    g_autofree char *path = store_path(scope.game, VARIABLES_FORMAT, err);
    if (!path)
        return NULL;
    if (!variables->file || !name_file_is_current(variables->file, path)) {
        struct loop *loop = emu_loop(scope.session->emu);
        struct name_file *file = scope.may_wait
                                     ? name_file_load_on_worker(loop, path, VARIABLES_FORMAT, err)
                                     : name_file_load(path, VARIABLES_FORMAT, err);
        forget(variables);
        variables->file = file;
    }
    return variables->file ? name_file_ref(variables->file) : NULL;
}

struct name_file *variables_own(struct session *session, const struct game *game,
                                struct emu_error *err)
{
    if (!task_lock(emu_loop(session->emu), &session->variables->loading, err))
        return NULL;
    struct name_file *file = load_own((struct scope){session, game, .may_wait = true}, err);
    task_unlock(&session->variables->loading);
    return file;
}

/* An edit is stored by the worker, and a request sent after it must not get ahead meanwhile. */
static struct name_file *load_after_edits(struct session *session, const struct game *game,
                                          struct emu_error *err)
{
    if (!task_lock(emu_loop(session->emu), &session->variables->editing, err))
        return NULL;
    task_unlock(&session->variables->editing);
    return variables_own(session, game, err);
}

static struct name_file *own_in(struct scope scope, struct emu_error *err)
{
    if (!scope.may_wait)
        return load_own(scope, err);
    if (scope.is_edit)
        return variables_own(scope.session, scope.game, err);
    return load_after_edits(scope.session, scope.game, err);
}

/* What the user sees of an own variable: its definition, or where it stayed when the file of the
 * label that it follows was removed. */
static char *shown(const struct game *game, const GPtrArray *labels, const char *name,
                   const char *definition)
{
    if (!following_is(name, definition) || stored_labels_holder(labels, name))
        return g_strdup(definition);
    g_autofree char *last = following_last_meaning(game, name);
    return last ? following_retype(definition, last) : g_strdup(definition);
}

bool variables_each(struct session *session, const struct game *game, variable_fn *fn, void *data,
                    struct emu_error *err)
{
    struct loop *loop = emu_loop(session->emu);
    g_autoptr(name_file_t) own = load_after_edits(session, game, err);
    g_autoptr(GPtrArray) labels = own ? stored_labels_load(session, game, err) : NULL;
    if (!labels)
        return false;
    for (unsigned i = 0; i <= labels->len; i++) {
        const struct stored_label_file *stored = i > 0 ? labels->pdata[i - 1] : NULL;
        const struct name_file *file = stored ? stored->file : own;
        for (unsigned row = 0; row < file->names->len; row++) {
            const char *name = file->names->pdata[row];
            bool hidden = stored && (g_hash_table_contains(own->values, name) ||
                                     stored_labels_holder(labels, name) != stored);
            g_autofree char *value =
                shown(game, labels, name, g_hash_table_lookup(file->values, name));
            if (!hidden)
                fn(data, name, value);
            if (!task_yield(loop, err))
                return false;
        }
    }
    return true;
}

static GPtrArray *labels_in(struct scope scope, struct emu_error *err)
{
    return scope.may_wait ? stored_labels_load(scope.session, scope.game, err)
                          : stored_labels_load_now(scope.session, scope.game, err);
}

static void fail_missing(struct scope scope, const char *name, struct emu_error *err)
{
    g_autofree char *earlier = previous_get(scope.session, scope.game, name, NULL);
    if (!earlier) {
        emu_fail(err, EMU_NOT_FOUND, "this game has no variable \"%s\"", name);
        return;
    }
    emu_fail(err, EMU_NOT_FOUND,
             "this game has no variable \"%s\": it was %s in an earlier build, and waits in "
             "previous; define it again if that still holds",
             name, earlier);
}

/* Returns the definition of `name`. `*label_file`, if set, gets the name of the one that the
 * variable is from. Both are to be freed. */
static char *find_definition(struct scope scope, const char *name, char **label_file,
                             struct emu_error *err)
{
    g_autoptr(name_file_t) own = own_in(scope, err);
    if (!own)
        return NULL;
    const char *value = g_hash_table_lookup(own->values, name);
    if (value && !following_is(name, value))
        return g_strdup(value);

    g_autoptr(GPtrArray) labels = labels_in(scope, err);
    if (!labels)
        return NULL;
    if (value)
        return shown(scope.game, labels, name, value);
    const struct stored_label_file *stored = stored_labels_holder(labels, name);
    if (!stored) {
        fail_missing(scope, name, err);
        return NULL;
    }
    if (label_file)
        *label_file = g_strdup(stored->name);
    return g_strdup(g_hash_table_lookup(stored->file->values, name));
}

/* `definition` of `name`, with the label's place in it if it follows one. To be freed. */
static char *follow(struct scope scope, const char *name, const char *definition,
                    struct emu_error *err)
{
    if (!following_is(name, definition))
        return g_strdup(definition);
    g_autoptr(GPtrArray) labels = labels_in(scope, err);
    if (!labels)
        return NULL;
    const struct stored_label_file *stored = stored_labels_holder(labels, name);
    if (stored)
        return following_retype(definition, g_hash_table_lookup(stored->file->values, name));
    g_autofree char *last = following_last_meaning(scope.game, name);
    if (last)
        return following_retype(definition, last);
    emu_fail(err, EMU_NOT_FOUND,
             "\"%s\" follows the label of that name, which this build lacks; import its symbol "
             "file",
             name);
    return NULL;
}

/* Returns the text that `name` stands for, to be freed. */
static char *find(struct scope scope, const char *name, struct emu_error *err)
{
    g_autofree char *definition = find_definition(scope, name, NULL, err);
    return definition ? follow(scope, name, definition, err) : NULL;
}

char *variables_get(struct session *session, const struct game *game, const char *name,
                    struct emu_error *err)
{
    return find_definition((struct scope){session, game, .may_wait = true}, name, NULL, err);
}

static char *find_variable(void *scope, const char *name, struct emu_error *err)
{
    return find(*(const struct scope *)scope, name, err);
}

static const struct definition *find_type(void *data, const char *name, struct emu_error *err)
{
    const struct scope *scope = data;
    return scope->may_wait ? types_definition(scope->session, scope->game, name, err)
                           : types_definition_now(scope->session, scope->game, name, err);
}

/* `avoid`, if set, is a name that the value must not rest on. */
static bool substitute(struct scope scope, const char *text, const char *avoid, struct value *value,
                       struct emu_error *err)
{
    return value_resolve(&(struct names){find_variable, find_type, &scope, avoid}, text, value,
                         err);
}

bool variables_resolve(struct session *session, const struct game *game, const char *text,
                       struct value *value, struct emu_error *err)
{
    return value_parse(text, value, err) &&
           substitute((struct scope){session, game, .may_wait = false}, text, NULL, value, err);
}

bool variables_substitute(struct session *session, const struct game *game, const char *text,
                          struct value *value, struct emu_error *err)
{
    if (value_is_resolved(value))
        return true;
    return task_yield(emu_loop(session->emu), err) &&
           substitute((struct scope){session, game, .may_wait = true}, text, NULL, value, err);
}

/* Takes `from` away, if set, and makes `to`, if set, stand for `value` or for what `from` did. */
struct edit {
    const char *from, *to, *value;
    bool replace;
};

static bool check_place(struct scope scope, const struct edit *edit, struct emu_error *err)
{
    struct value value;
    struct location location;
    const struct place *place = &value.place;
    /* Without such a label, the text is refused as leading back to itself. */
    g_autofree char *followed = follow(scope, edit->to, edit->value, NULL);
    return value_parse(followed ? followed : edit->value, &value, err) &&
           substitute(scope, edit->value, edit->to, &value, err) &&
           map_locate(scope.game->map, place->base == PLACE_BUS ? NULL : place->name,
                      place->offsets[0], place->depth > 0 ? 1 : value.type.size, false, &location,
                      err);
}

/* Variables are taken back from previous in any order, so one may rest on another that waits. */
static bool check_definition(struct scope scope, const struct edit *edit, struct emu_error *err)
{
    err = EMU_ERROR_OR_OWN(err);
    if (check_place(scope, edit, err))
        return true;
    g_autofree char *earlier = previous_get(scope.session, scope.game, edit->to, NULL);
    struct value value;
    return err->code == EMU_NOT_FOUND && g_strcmp0(earlier, edit->value) == 0 &&
           value_parse(earlier, &value, NULL) && value.place.base == PLACE_VARIABLE;
}

/* "TYPE@NAME" as the new meaning of NAME gives it another type in the same place. For a label, that
 * is wherever the label is, so the text stays as it is. */
static char *retyped(struct scope scope, const struct edit *edit)
{
    if (!edit->to || !following_is(edit->to, edit->value))
        return g_strdup(edit->value);
    g_autoptr(name_file_t) own = own_in(scope, NULL);
    const char *old = own ? g_hash_table_lookup(own->values, edit->to) : NULL;
    return old ? following_retype(edit->value, old) : g_strdup(edit->value);
}

struct rewriting {
    const struct name_file *file;
    struct edit edit;
};

static bool rewrite_job(void *data, struct emu_error *err)
{
    const struct name_file *file = ((struct rewriting *)data)->file;
    struct edit edit = ((struct rewriting *)data)->edit;
    g_autoptr(GString) text = name_file_begin(VARIABLES_FORMAT);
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
    return name_file_store(text, file->path, err);
}

static bool rewrite(struct scope scope, struct edit edit, struct emu_error *err)
{
    struct session *session = scope.session;
    /* A stamp can miss a change within one tick of the clock, and a write must not. */
    forget(session->variables);
    g_autofree char *label_file = NULL;
    g_autofree char *given =
        edit.from ? find_definition(scope, edit.from, &label_file, err) : g_strdup(edit.value);
    if (label_file)
        return emu_fail(err, EMU_DENIED,
                        "\"%s\" is from the label file %s, and goes only with that file", edit.from,
                        label_file);
    if (!given)
        return false;
    edit.value = given;
    g_autofree char *value = retyped(scope, &edit);
    edit.value = value;
    if (edit.to && !check_definition(scope, &edit, err))
        return false;
    g_autofree char *old =
        edit.to && !edit.replace ? find_definition(scope, edit.to, NULL, NULL) : NULL;
    if (old)
        return emu_fail(err, EMU_EXISTS, "the variable \"%s\" exists already", edit.to);
    g_autoptr(name_file_t) file = variables_own(session, scope.game, err);
    if (!file)
        return false;
    bool ok = work_run(emu_loop(session->emu), rewrite_job, &(struct rewriting){file, edit}, err);
    forget(session->variables);
    if (ok && edit.to)
        previous_drop(session, scope.game, edit.to, NULL);
    return ok;
}

static bool rewrite_locked(struct session *session, const struct game *game, struct edit edit,
                           struct emu_error *err)
{
    int lock = store_lock(session, game, err);
    if (lock < 0)
        return false;
    bool ok = rewrite((struct scope){session, game, .may_wait = true, .is_edit = true}, edit, err);
    store_unlock(session, lock);
    return ok;
}

static bool apply(struct session *session, struct edit edit, struct emu_error *err)
{
    if (edit.to && !value_check_name(edit.to, err))
        return false;
    g_autoptr(game_t) game = session_game(session, err);
    if (!game || !task_lock(emu_loop(session->emu), &session->variables->editing, err))
        return false;
    bool ok = rewrite_locked(session, game, edit, err);
    task_unlock(&session->variables->editing);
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

/* A damaged file must stay removable, so what cannot be read is not kept. */
static bool keep_followed(struct session *session, const struct game *game, const char *name,
                          struct emu_error *err)
{
    g_autoptr(name_file_t) own = variables_own(session, game, NULL);
    g_autoptr(GPtrArray) labels = own ? stored_labels_load(session, game, NULL) : NULL;
    for (unsigned i = 0; labels && i < labels->len; i++) {
        const struct stored_label_file *stored = labels->pdata[i];
        if (g_str_equal(stored->name, name))
            return following_keep(emu_loop(session->emu), game, own, stored->file, err);
    }
    return true;
}

bool variables_forget_labels(struct session *session, const char *name, struct emu_error *err)
{
    if (!stored_labels_exists(session, name, err))
        return false;
    g_autoptr(game_t) game = session_game(session, err);
    int lock = game ? store_lock(session, game, err) : -1;
    if (lock < 0)
        return false;
    bool kept = keep_followed(session, game, name, err);
    store_unlock(session, lock);
    return kept && stored_labels_remove(session, name, err);
}
