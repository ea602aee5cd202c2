/* notes/, and the hooks that it shares with the other folders of stored texts. */
#include "tree/texts.h"

#include "features/store/notes.h"
#include "tree/tree.h"

static const struct text_kind *kind_of(const struct call *call)
{
    return call->inode->node->texts;
}

static struct game *game_of(struct call *call)
{
    return session_game(call->session, &call->err);
}

bool stored_text_size(struct call *call, uint64_t *size)
{
    struct text_info info;
    g_autoptr(game_t) game = game_of(call);
    if (!game || !texts_info(game, kind_of(call), call->inode->name, &info, &call->err))
        return false;
    *size = info.size;
    call->inode->modified = info.modified;
    return true;
}

bool stored_text_exists(struct call *call)
{
    return stored_text_size(call, &(uint64_t){0});
}

bool stored_text_list(struct call *call, GPtrArray *names)
{
    const struct text_kind *kind = node_child(call->inode->node, "")->texts;
    g_autoptr(game_t) game = game_of(call);
    return game && texts_list(game, kind, names, &call->err);
}

static bool append(struct call *call, const GString *content)
{
    g_autoptr(game_t) game = game_of(call);
    return game &&
           texts_append(call->session, game, kind_of(call), call->inode->name, content, &call->err);
}

/* A text that has to pass a check comes to be when its file is closed. */
bool stored_text_make(struct call *call)
{
    if (kind_of(call)->check)
        return texts_check_name(kind_of(call), call->inode->name, &call->err);
    g_autoptr(GString) nothing = g_string_new(NULL);
    return append(call, nothing);
}

bool stored_text_remove(struct call *call)
{
    g_autoptr(game_t) game = game_of(call);
    return game && texts_remove(call->session, game, kind_of(call), call->inode->name, &call->err);
}

bool stored_text_rename(struct call *call)
{
    g_autoptr(game_t) game = game_of(call);
    return game && texts_rename(call->session, game, kind_of(call), call->inode->name, call->target,
                                &call->err);
}

bool stored_text_render(struct call *call, GString *out)
{
    g_autoptr(game_t) game = game_of(call);
    g_autoptr(GString) text =
        game ? texts_read(game, kind_of(call), call->inode->name, &call->err) : NULL;
    if (text)
        g_string_append_len(out, text->str, (gssize)text->len);
    return text != NULL;
}

bool stored_text_accept(struct call *call, const GString *content)
{
    g_autoptr(game_t) game = game_of(call);
    return game &&
           texts_write(call->session, game, kind_of(call), call->inode->name, content, &call->err);
}

const struct node note_nodes[] = {
    {TEXT_NODE(&note_texts, NOTE_SIZE_LIMIT), .append = append},
    {0},
};
