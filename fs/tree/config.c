/* config/: the emulator's settings. */
#include "tree/tree.h"

static bool setting_render(struct call *call, GString *out)
{
    g_autofree char *value = NULL;
    if (!emu_setting(call->emu, call->inode->name, &value, &call->err))
        return false;
    g_string_append_printf(out, "%s\n", value);
    return true;
}

/* The listed ones are not asked for, so that ls -l works without an emulator. */
static bool setting_exists(struct call *call)
{
    g_autofree char *value = NULL;
    return g_strv_contains(emu_setting_names(call->emu), call->inode->name) ||
           emu_setting(call->emu, call->inode->name, &value, &call->err);
}

static bool setting_list(struct call *call, GPtrArray *names)
{
    return emu_list_settings(call->emu, names, &call->err);
}

const struct node config_nodes[] = {
    {NULL, &kind_text, .exists = setting_exists, .list = setting_list, .render = setting_render},
    {0},
};
