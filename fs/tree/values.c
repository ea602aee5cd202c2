/* at/, watch/ and freeze/: files named after values. */
#include "features/live/freeze.h"
#include "features/live/value_io.h"
#include "tree/tree.h"

/* Only the syntax: whether the game has the value shows when it is used. */
static bool list_exists(struct call *call)
{
    g_autoptr(GArray) values = value_list_parse(call->inode->name, &call->err);
    return values != NULL;
}

static bool at_render(struct call *call, GString *out)
{
    g_autoptr(GArray) values = value_list_parse(call->inode->name, &call->err);
    g_autoptr(GPtrArray) read = values_read(call->session, values, &call->err);
    if (!read)
        return false;
    values_format(read, ' ', out);
    g_string_append_c(out, '\n');
    return true;
}

static bool at_apply(struct call *call, const char *text)
{
    g_autoptr(GArray) values = value_list_parse(call->inode->name, &call->err);
    return values_write_text(call->session, values, text, &call->err);
}

static bool freeze_exists(struct call *call)
{
    return freeze_find(call->session, call->inode->name, &call->err) != NULL;
}

static bool freeze_names(struct call *call, GPtrArray *names)
{
    const GPtrArray *list = freeze_list(call->session);
    for (unsigned i = 0; i < list->len; i++)
        g_ptr_array_add(names, g_strdup(((const struct freeze *)list->pdata[i])->value));
    return true;
}

static bool freeze_render(struct call *call, GString *out)
{
    const struct freeze *freeze = freeze_find(call->session, call->inode->name, &call->err);
    if (freeze)
        g_string_append_printf(out, "%s\n", freeze->text);
    return freeze != NULL;
}

/* The freeze begins with the write that follows. */
static bool freeze_make(struct call *call)
{
    struct value value;
    return emu_may_change(call->emu, &call->err) &&
           value_parse(call->inode->name, &value, &call->err);
}

static bool freeze_apply(struct call *call, const char *text)
{
    return freeze_hold_text(call->session, call->inode->name, text, &call->err);
}

/* Else touch would succeed, and leave neither a file nor a freeze. */
static bool freeze_touch(struct call *call)
{
    return freeze_find(call->session, call->inode->name, NULL) || freeze_apply(call, "");
}

static bool freeze_remove(struct call *call)
{
    return freeze_release(call->session, call->inode->name, &call->err);
}

const struct node at_nodes[] = {
    {NULL, &kind_text, NODE_WHOLE_WRITE, .exists = list_exists, .render = at_render,
     .apply = at_apply},
    {0},
};

const struct node watch_nodes[] = {
    {NULL, &kind_stream, .exists = list_exists},
    {0},
};

const struct node freeze_nodes[] = {
    {NULL, &kind_text, NODE_WHOLE_WRITE, .exists = freeze_exists, .list = freeze_names,
     .render = freeze_render, .apply = freeze_apply, .make = freeze_make, .remove = freeze_remove,
     .touch = freeze_touch},
    {0},
};
