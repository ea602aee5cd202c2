/* states/, ctl/save, ctl/load and slot. */
#include "emulator/states.h"

#include "base/text.h"
#include "emulator/control.h"
#include "features/store/named_states.h"
#include "features/store/state_origin.h"
#include "tree/tree.h"

/* Whatever reads as a number is a slot, even one that is out of range. */
static bool is_number(const char *text)
{
    struct emu_error failure;
    return text_number(text, "", INT64_MIN, INT64_MAX, &(int64_t){0}, &failure) ||
           failure.code == EMU_RANGE;
}

static bool parse_slot(struct call *call, const char *text, int *slot)
{
    int64_t number = 0;
    bool ok = text_number(text, "the slot", 0, EMU_SLOT_MAX, &number, &call->err);
    *slot = (int)number;
    return ok;
}

bool save_apply(struct call *call, const char *text)
{
    if (*text && !is_number(text))
        return named_states_save(call->session, text, &call->err);
    int slot = EMU_SLOT_CURRENT;
    return (!*text || parse_slot(call, text, &slot)) &&
           state_origin_save_slot(call->emu, slot, &call->err);
}

bool load_apply(struct call *call, const char *text)
{
    if (*text && !is_number(text))
        return named_states_load(call->session, text, &call->err);
    int slot = EMU_SLOT_CURRENT;
    g_autofree char *warning = NULL;
    if ((*text && !parse_slot(call, text, &slot)) ||
        !state_origin_load_slot(call->emu, slot, &warning, &call->err))
        return false;
    if (warning)
        call_warn(call, warning);
    return true;
}

bool slot_apply(struct call *call, const char *text)
{
    int slot = 0;
    return parse_slot(call, text, &slot) && emu_select_slot(call->emu, slot, &call->err);
}

bool slot_render(struct call *call, GString *out)
{
    struct emu_status status;
    struct emu_slots slots;
    if (!emu_status(call->emu, &status, &call->err) ||
        !emu_slots(call->emu, &status, &slots, &call->err))
        return false;
    g_string_append_printf(out, "%d\n", slots.selected);
    return true;
}

static bool slot_list(struct call *call, GPtrArray *names)
{
    g_autoptr(GArray) slots = g_array_new(FALSE, FALSE, sizeof(int));
    if (!emu_occupied_slots(call->emu, slots, &call->err))
        return false;
    for (unsigned i = 0; i < slots->len; i++)
        g_ptr_array_add(names, g_strdup_printf("%d", g_array_index(slots, int, i)));
    return true;
}

static bool state_list(struct call *call, GPtrArray *names)
{
    return named_states_list(call->session, names, &call->err) && slot_list(call, names);
}

static bool state_exists(struct call *call)
{
    const char *name = call->inode->name;
    if (!is_number(name))
        return named_states_exists(call->session, name, &call->err);
    g_autoptr(GPtrArray) slots = g_ptr_array_new_with_free_func(g_free);
    if (!slot_list(call, slots))
        return false;
    return g_ptr_array_find_with_equal_func(slots, name, g_str_equal, NULL) ||
           emu_fail(&call->err, EMU_NOT_FOUND, "no state is seen in slot %s", name);
}

static GBytes *state_of(struct call *call)
{
    const char *name = call->inode->name;
    if (!is_number(name))
        return named_states_export(call->session, name, &call->err);
    int slot = 0;
    GBytes *state = NULL;
    if (!parse_slot(call, name, &slot) || !emu_read_slot(call->emu, slot, &state, &call->err))
        return NULL;
    return state;
}

static bool state_render(struct call *call, GString *out)
{
    g_autoptr(GBytes) state = state_of(call);
    if (state)
        g_string_append_len(out, g_bytes_get_data(state, NULL), (gssize)g_bytes_get_size(state));
    return state != NULL;
}

static bool state_size(struct call *call, uint64_t *size)
{
    if (!is_number(call->inode->name))
        return named_states_size(call->session, call->inode->name, size, &call->err);
    g_autoptr(GBytes) state = state_of(call);
    *size = state ? g_bytes_get_size(state) : 0;
    return state != NULL;
}

/* A new state comes to be when its file is closed. */
static bool state_may_write(struct call *call)
{
    return !is_number(call->inode->name) ||
           emu_fail(&call->err, EMU_DENIED,
                    "a slot can only be read here; use a name, or write its number to ctl/save");
}

static bool state_accept(struct call *call, const GString *content)
{
    g_autoptr(GBytes) state = g_bytes_new(content->str, content->len);
    return named_states_import(call->session, call->inode->name, state, &call->err);
}

static bool state_remove(struct call *call)
{
    return state_may_write(call) &&
           named_states_delete(call->session, call->inode->name, &call->err);
}

const struct node state_nodes[] = {
    {NULL, &kind_document, NODE_ALWAYS_NEW, STATE_SIZE_LIMIT, .exists = state_exists,
     .list = state_list, .may_write = state_may_write, .make = state_may_write,
     .remove = state_remove, .render = state_render, .accept = state_accept, .size = state_size},
    {0},
};
