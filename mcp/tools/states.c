/* Slots and named states, for emu_control and emu_status. */
#include "emulator/states.h"

#include "emulator/control.h"
#include "features/store/named_states.h"
#include "features/store/state_origin.h"
#include "tools/tools.h"

static int chosen_slot(const struct call *call)
{
    return json_get(call->args, "slot") ? (int)arg_integer(call->args, "slot") : EMU_SLOT_CURRENT;
}

static bool say_slot(struct call *call, const char *done)
{
    int slot = chosen_slot(call);
    if (slot == EMU_SLOT_CURRENT)
        return call_say(call, "%s the selected slot", done);
    return call_say(call, "%s slot %d", done, slot);
}

static bool use_slot(struct call *call, bool (*use)(struct emu *, int, struct emu_error *),
                     const char *done)
{
    return use(call->emu, chosen_slot(call), &call->err) && say_slot(call, done);
}

static bool use_name(struct call *call,
                     bool (*use)(struct session *, const char *, struct emu_error *),
                     const char *done)
{
    const char *name = arg_string(call->args, "name");
    if (json_get(call->args, "slot"))
        return emu_fail(&call->err, EMU_INVALID, "give `slot` or `name`, not both");
    return use(call->session, name, &call->err) && call_say(call, "%s state \"%s\"", done, name);
}

bool tool_save(struct call *call)
{
    if (json_get(call->args, "name"))
        return use_name(call, named_states_save, "Saved to");
    return use_slot(call, state_origin_save_slot, "Saved to");
}

bool tool_load(struct call *call)
{
    if (json_get(call->args, "name"))
        return use_name(call, named_states_load, "Loaded");
    g_autofree char *warning = NULL;
    return state_origin_load_slot(call->emu, chosen_slot(call), &warning, &call->err) &&
           say_slot(call, "Loaded") && call_warn(call, warning);
}

bool tool_delete_state(struct call *call)
{
    return use_name(call, named_states_delete, "Deleted");
}

bool tool_select_slot(struct call *call)
{
    return use_slot(call, emu_select_slot, "Selected");
}

void tool_add_names(struct call *call, const char *key, const GPtrArray *names, unsigned most)
{
    cJSON *list = cJSON_AddArrayToObject(call_data(call), key);
    for (unsigned i = 0; i < MIN(names->len, most); i++)
        cJSON_AddItemToArray(list, cJSON_CreateString(names->pdata[i]));
    g_autofree char *more = g_strconcat("more_", key, NULL);
    if (names->len > most)
        cJSON_AddNumberToObject(call->data, more, names->len - most);
}

bool tool_list_states(struct call *call)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GArray) slots = g_array_new(FALSE, FALSE, sizeof(int));
    if (!named_states_list(call->session, names, &call->err) ||
        !emu_occupied_slots(call->emu, slots, &call->err))
        return false;
    tool_add_names(call, "named_states", names, NAMED_STATES_LIMIT);
    cJSON *list = cJSON_AddArrayToObject(call->data, "slots");
    for (unsigned i = 0; i < slots->len; i++)
        cJSON_AddItemToArray(list, cJSON_CreateNumber(g_array_index(slots, int, i)));
    return true;
}

void tool_describe_states(struct call *call)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    if (named_states_list(call->session, names, NULL) && names->len > 0)
        tool_add_names(call, "named_states", names, NAMES_IN_STATUS);
}
