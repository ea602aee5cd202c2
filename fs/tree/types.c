/* types/: the user's own, which are stored texts, and beside them those of label files. */
#include "features/store/types.h"

#include "tree/texts.h"
#include "tree/tree.h"

static struct game *game_of(struct call *call)
{
    return session_game(call->session, &call->err);
}

static bool type_size(struct call *call, uint64_t *size)
{
    g_autoptr(game_t) game = game_of(call);
    if (!game)
        return false;
    g_autoptr(GBytes) imported = types_imported(call->session, game, call->inode->name);
    if (!imported)
        return stored_text_size(call, size);
    *size = g_bytes_get_size(imported);
    return true;
}

static bool type_exists(struct call *call)
{
    return type_size(call, &(uint64_t){0});
}

static bool type_list(struct call *call, GPtrArray *names)
{
    g_autoptr(game_t) game = game_of(call);
    GPtrArray *all = game ? types_list(call->session, game, &call->err) : NULL;
    if (!all)
        return false;
    g_ptr_array_extend_and_steal(names, all);
    return true;
}

static bool type_render(struct call *call, GString *out)
{
    g_autoptr(game_t) game = game_of(call);
    g_autoptr(GBytes) text =
        game ? types_read(call->session, game, call->inode->name, &call->err) : NULL;
    if (text)
        g_string_append_len(out, g_bytes_get_data(text, NULL), (gssize)g_bytes_get_size(text));
    return text != NULL;
}

static bool type_check_start(struct call *call, const GString *start)
{
    g_autoptr(game_t) game = game_of(call);
    return game && types_check_start(call->session, game, call->inode->name, start, &call->err);
}

static bool check_own(struct call *call)
{
    g_autoptr(game_t) game = game_of(call);
    return game && types_check_own(call->session, game, call->inode->name, &call->err);
}

static bool type_remove(struct call *call)
{
    return check_own(call) && stored_text_remove(call);
}

static bool type_rename(struct call *call)
{
    return check_own(call) && stored_text_rename(call);
}

const struct node type_nodes[] = {
    {NULL, &kind_document, .number = DEFINITION_SIZE_LIMIT, .texts = &type_texts,
     .exists = type_exists, .list = type_list, .make = stored_text_make, .remove = type_remove,
     .rename = type_rename, .render = type_render, .accept = stored_text_accept,
     .check_start = type_check_start, .size = type_size},
    {0},
};
