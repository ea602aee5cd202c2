/* vars/ and previous/: links into at/. */
#include "features/store/variables.h"

#include "features/store/previous.h"
#include "tree/tree.h"

#include <string.h>

#define INTO_AT "../at/"

static char *definition_of(struct call *call)
{
    g_autoptr(game_t) game = session_game(call->session, &call->err);
    if (!game)
        return NULL;
    if (call->inode->node == previous_nodes)
        return previous_get(call->session, game, call->inode->name, &call->err);
    return variables_get(call->session, game, call->inode->name, &call->err);
}

static bool variable_exists(struct call *call)
{
    g_autofree char *definition = definition_of(call);
    return definition != NULL;
}

static bool variable_render(struct call *call, GString *out)
{
    g_autofree char *definition = definition_of(call);
    if (definition)
        g_string_append_printf(out, INTO_AT "%s", definition);
    return definition != NULL;
}

static void add_name(void *names, const char *name, const char *value)
{
    (void)value;
    g_ptr_array_add(names, g_strdup(name));
}

static bool variable_list(struct call *call, GPtrArray *names)
{
    g_autoptr(game_t) game = session_game(call->session, &call->err);
    return game && variables_each(call->session, game, add_name, names, &call->err);
}

/* The target may be given as readlink shows it, or by any other path into at/. */
static bool variable_make(struct call *call)
{
    const char *slash = strrchr(call->target, '/');
    g_autofree char *folder = g_path_get_dirname(call->target);
    bool into_at = slash && (strcmp(folder, "at") == 0 || g_str_has_suffix(folder, "/at"));
    return variables_define(call->session, call->inode->name, into_at ? slash + 1 : call->target,
                            false, &call->err);
}

static bool variable_remove(struct call *call)
{
    return variables_remove(call->session, call->inode->name, &call->err);
}

static bool variable_rename(struct call *call)
{
    return variables_rename(call->session, call->inode->name, call->target, &call->err);
}

const struct node variable_nodes[] = {
    {NULL, &kind_link, .exists = variable_exists, .list = variable_list, .render = variable_render,
     .make = variable_make, .remove = variable_remove, .rename = variable_rename},
    {0},
};

static bool waiting_list(struct call *call, GPtrArray *names)
{
    g_autoptr(game_t) game = session_game(call->session, &call->err);
    g_autoptr(name_file_t) file = game ? previous_load(call->session, game, &call->err) : NULL;
    for (unsigned i = 0; file && i < file->names->len; i++)
        add_name(names, file->names->pdata[i], NULL);
    return file != NULL;
}

static bool waiting_remove(struct call *call)
{
    return previous_remove(call->session, call->inode->name, &call->err);
}

const struct node previous_nodes[] = {
    {NULL, &kind_link, .exists = variable_exists, .list = waiting_list, .render = variable_render,
     .remove = waiting_remove},
    {0},
};
