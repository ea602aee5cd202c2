/* What is done with a value once it is found: naming it, and holding it. */
#include "features/variables.h"

#include "features/freeze.h"
#include "tools/tools.h"

#include <string.h>

static bool list_variables(struct call *call)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(game_t) game = session_game(call->session, &call->err);
    if (!game || !variables_list(call->session, game, names, &call->err))
        return false;

    const char *match = arg_string(call->args, "match");
    cJSON *count = cJSON_AddNumberToObject(call_data(call), "count", 0);
    cJSON *shown = cJSON_AddObjectToObject(call->data, "vars");
    unsigned matched = 0;
    for (unsigned i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        if ((match && !strcasestr(name, match)) || !call_page_has(call, matched++))
            continue;
        const char *value = variables_get(call->session, game, name, &call->err);
        if (!value)
            return false;
        cJSON_AddStringToObject(shown, name, value);
    }
    cJSON_SetNumberHelper(count, matched);
    return true;
}

static bool define(struct call *call)
{
    const char *name = arg_string(call->args, "name");
    const char *value = arg_string(call->args, "value");
    if (variables_define(call->session, name, value, arg_boolean(call->args, "replace"),
                         &call->err))
        return call_say(call, "%s is %s", name, value);
    return call->err.code == EMU_EXISTS &&
           emu_fail(&call->err, EMU_EXISTS, "%s is defined already; set `replace` to change it",
                    name);
}

static bool remove_variable(struct call *call)
{
    const char *name = arg_string(call->args, "name");
    return variables_remove(call->session, name, &call->err) && call_say(call, "Removed %s", name);
}

static const struct action variable_actions[] = {
    {"list", list_variables, .takes = CHOICES("match")},
    {"define", define, CHOICES("name", "value"), CHOICES("replace")},
    {"remove", remove_variable, CHOICES("name")},
    {0},
};

static bool use_variables(struct call *call)
{
    return call_action(call, variable_actions);
}

static bool list_freezes(struct call *call)
{
    const GPtrArray *freezes = freeze_list(call->session);
    cJSON *held = cJSON_AddObjectToObject(call_data(call), "frozen");
    for (unsigned i = 0; i < freezes->len; i++) {
        const struct freeze *freeze = freezes->pdata[i];
        cJSON_AddStringToObject(held, freeze->value, freeze->text);
    }
    return true;
}

static bool hold(struct call *call)
{
    const cJSON *at = json_get(call->args, "at");
    g_autofree char *text = at ? arg_text(at) : g_strdup("");
    return freeze_hold(call->session, arg_string(call->args, "value"), text, &call->err) &&
           list_freezes(call);
}

static bool release(struct call *call)
{
    return freeze_release(call->session, arg_string(call->args, "value"), &call->err) &&
           list_freezes(call);
}

static const struct action freeze_actions[] = {
    {"hold", hold, CHOICES("value"), CHOICES("at")},
    {"list", list_freezes},
    {"release", release, CHOICES("value")},
    {0},
};

static bool use_freezes(struct call *call)
{
    return call_action(call, freeze_actions);
}

static const struct arg variable_args[] = {
    {"action", ARG_STRING, .required = true, .choices = CHOICES("list", "define", "remove")},
    {"name", ARG_STRING},
    {"value", ARG_STRING, "For define: TYPE@PLACE"},
    {"replace", ARG_BOOLEAN, "For define: allow changing an existing name"},
    {"match", ARG_STRING, "For list: only names that contain this"},
    PAGE_ARGS,
    {0},
};

static const struct arg freeze_args[] = {
    {"action", ARG_STRING, .required = true, .choices = CHOICES("hold", "list", "release")},
    {"value", ARG_STRING, "A VALUE"},
    {"at", ARG_NUMBER_OR_STRING, "For hold; default what it is now"},
    {0},
};

const struct tool variable_tools[] = {
    {"emu_vars", use_variables, TOOL_CHANGES_OURS | TOOL_DESTRUCTIVE | TOOL_IDEMPOTENT,
     "Names for values, usable wherever a VALUE is. They are kept on disk for each game, so list "
     "them before searching anew.",
     variable_args},
    {"emu_freeze", use_freezes, TOOL_CHANGES_GAME | TOOL_DESTRUCTIVE | TOOL_IDEMPOTENT,
     "Hold a value by writing it again every frame, until it is released, the game changes or this "
     "server ends. Gives all that are held.",
     freeze_args},
    {0},
};
