/* Trying RetroAchievements logic against the running game. */
#include "base/file.h"
#include "features/play/achievements/report.h"
#include "model/achievements/set_file.h"
#include "tools/tools.h"

static void say_events(struct call *call)
{
    g_autoptr(GString) events = g_string_new(NULL);
    achievements_take_events(call->session, events);
    if (events->len > 0)
        call_say(call, "Events since the last list (frame, event, name, value):\n%s", events->str);
}

static bool list_rules(struct call *call)
{
    g_autoptr(cJSON) list = achievements_list(call->session, &call->err);
    if (!list)
        return false;
    const cJSON *rules = json_get(list, "rules");
    int64_t count = 0;
    call_say(call, "%d in all, at frame %.0f\n", cJSON_GetArraySize(rules),
             json_get(list, "frame")->valuedouble);
    for (const cJSON *rule = rules->child; rule; rule = rule->next) {
        if (call_page_has(call, count++))
            report_summary(rule, call->text);
    }
    struct emu_error failure;
    g_autofree char *presence = achievements_presence(call->session, &failure);
    if (!presence || *presence)
        call_say(call, "Presence: %s\n", presence ? presence : failure.text);
    say_events(call);
    return true;
}

static bool show(struct call *call)
{
    return report_achievement(call->session, arg_string(call->args, "name"), call->text,
                              &call->err) ||
           call_blame(call, "name");
}

static bool put_trigger(struct call *call)
{
    const char *name = arg_string(call->args, "name");
    if (!texts_check_name(&trigger_texts, name, &call->err))
        return call_blame(call, "name");
    g_autoptr(GString) trigger = g_string_new(arg_string(call->args, "trigger"));
    if (!achievements_put(call->session, &trigger_texts, name, trigger, &call->err))
        return call_blame(call, "trigger");
    return show(call);
}

static GString *set_content(struct call *call)
{
    const char *path = arg_string(call->args, "path");
    const char *text = arg_string(call->args, "text");
    if (!path == !text || (text && !arg_string(call->args, "name"))) {
        emu_fail(&call->err, EMU_INVALID, "import takes either `path`, or `text` and `name`");
        return NULL;
    }
    if (text)
        return g_string_new(text);
    return file_read_on_worker(emu_loop(call->emu), path, (size_t)SET_FILE_LIMIT, &call->err);
}

static bool import_set(struct call *call)
{
    g_autoptr(GString) content = set_content(call);
    if (!content)
        return false;
    const char *given = arg_string(call->args, "name");
    g_autofree char *name =
        given ? g_strdup(given) : g_path_get_basename(arg_string(call->args, "path"));
    if (!achievements_put(call->session, &set_texts, name, content, &call->err))
        return false;
    g_autoptr(cJSON) list = achievements_list(call->session, &call->err);
    if (!list)
        return false;
    unsigned taken = 0;
    unsigned disabled = 0;
    for (const cJSON *rule = json_get(list, "rules")->child; rule; rule = rule->next) {
        bool ours = g_strcmp0(json_string(rule, "set"), name) == 0;
        taken += ours;
        disabled += ours && json_get(rule, "reason");
    }
    call_say(call, "Took %u from %s, of which %u are disabled\n", taken, name, disabled);
    report_faults(list, name, call->text);
    return true;
}

static bool remove_either(struct call *call)
{
    const char *name = arg_string(call->args, "name");
    if (achievements_remove(call->session, &trigger_texts, name, &call->err))
        return call_say(call, "Removed the achievement %s", name);
    if (call->err.code != EMU_NOT_FOUND)
        return false;
    if (achievements_remove(call->session, &set_texts, name, &call->err))
        return call_say(call, "Removed the set %s", name);
    if (call->err.code == EMU_NOT_FOUND)
        emu_fail(&call->err, EMU_NOT_FOUND, "`name`: this game has no trigger or set \"%s\"", name);
    return false;
}

static const struct action actions[] = {
    {"list", list_rules},
    {"show", show, CHOICES("name")},
    {"set", put_trigger, CHOICES("name", "trigger")},
    {"import", import_set, NULL, CHOICES("path", "text", "name")},
    {"remove", remove_either, CHOICES("name")},
    {0},
};

static bool use_achievements(struct call *call)
{
    return call_action(call, actions);
}

static const struct arg args[] = {
    {"action", ARG_STRING, .required = true,
     .choices = CHOICES("list", "show", "set", "import", "remove")},
    {"name", ARG_STRING, "A trigger's or a set's; show also takes a set entry's title or ID"},
    {"trigger", ARG_STRING, "e.g. 0xHc006=2_d0xHc006=3, in the standard achievements layout"},
    {"path", ARG_STRING, "A -User.txt, cached .json or rich presence script to import"},
    {"text", ARG_STRING, "Its content instead"},
    PAGE_ARGS,
    {0},
};

const struct tool achievement_tools[] = {
    {"emu_achievements", use_achievements, TOOL_CHANGES_OURS | TOOL_DESTRUCTIVE,
     "Try RetroAchievements logic, offline, on every frame. set stores a trigger and arms it anew; "
     "emu_play can then run until \"achievement NAME\". show gives its state and, per condition: "
     "group, text, left and right value, truth, hits, variable. list gives all states, the rich "
     "presence and new events. Named states keep progress.",
     args},
    {0},
};
