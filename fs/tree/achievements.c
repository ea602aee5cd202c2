/* achievements/: triggers and sets, tried against the running game. */
#include "features/play/achievements/report.h"
#include "model/achievements/set_file.h"
#include "model/achievements/syntax.h"
#include "tree/texts.h"
#include "tree/tree.h"

static bool use(struct call *call)
{
    return achievements_use(call->session, &call->err);
}

/* A damaged file is still listed and found, so that it can be removed. */
static bool list_stored(struct call *call, GPtrArray *names)
{
    if (!rule_require_library(&call->err))
        return false;
    achievements_use(call->session, NULL);
    return stored_text_list(call, names);
}

/* A set's achievements are not listed, but found by their titles and numbers. */
static bool trigger_exists(struct call *call)
{
    if (!rule_require_library(&call->err))
        return false;
    if (stored_text_exists(call))
        return true;
    g_autoptr(cJSON) found = achievements_describe(call->session, call->inode->name, &call->err);
    return found != NULL;
}

/* It comes to be with the write that follows. */
static bool make(struct call *call)
{
    return rule_require_library(&call->err) &&
           texts_check_name(call->inode->node->texts, call->inode->name, &call->err);
}

static bool trigger_may_write(struct call *call)
{
    return texts_check_name(&trigger_texts, call->inode->name, &call->err);
}

static bool trigger_render(struct call *call, GString *out)
{
    return report_achievement(call->session, call->inode->name, out, &call->err);
}

static bool trigger_apply(struct call *call, const char *text)
{
    g_autoptr(GString) trigger = g_string_new(text);
    return achievements_put(call->session, &trigger_texts, call->inode->name, trigger, &call->err);
}

/* Else touch would succeed, and leave no file. */
static bool trigger_touch(struct call *call)
{
    return trigger_exists(call) || trigger_apply(call, "");
}

static bool remove_stored(struct call *call)
{
    return achievements_remove(call->session, call->inode->node->texts, call->inode->name,
                               &call->err);
}

static bool trigger_remove(struct call *call)
{
    const char *name = call->inode->name;
    if (remove_stored(call))
        return true;
    g_autoptr(cJSON) found = achievements_describe(call->session, name, NULL);
    if (call->err.code == EMU_NOT_FOUND && json_string(found, "set"))
        return emu_fail(&call->err, EMU_INVALID,
                        "\"%s\" is an entry of sets/%s; edit or remove that file", name,
                        json_string(found, "set"));
    return false;
}

static bool rename_stored(struct call *call)
{
    return stored_text_rename(call) && use(call);
}

static bool presence_render(struct call *call, GString *out)
{
    g_autofree char *text = achievements_presence(call->session, &call->err);
    if (text && *text)
        g_string_append_printf(out, "%s\n", text);
    return text != NULL;
}

static bool set_exists(struct call *call)
{
    return rule_require_library(&call->err) && stored_text_exists(call);
}

static bool set_accept(struct call *call, const GString *content)
{
    const char *name = call->inode->name;
    if (!achievements_put(call->session, &set_texts, name, content, &call->err))
        return false;
    g_autoptr(cJSON) list = achievements_list(call->session, NULL);
    const cJSON *faults = json_get(json_get(list, "faults"), name);
    if (faults) {
        g_autofree char *warning =
            g_strdup_printf("%s; achievements/sets/report has all of %d",
                            faults->child->valuestring, cJSON_GetArraySize(faults));
        call_warn(call, warning);
    }
    return true;
}

static bool report_render(struct call *call, GString *out)
{
    return report_sets(call->session, out, &call->err);
}

static const struct node set_nodes[] = {
    {"report", &kind_text, NODE_AT_OPEN, .render = report_render},
    {NULL, &kind_document, .number = SET_FILE_LIMIT, .texts = &set_texts, .exists = set_exists,
     .list = list_stored, .make = make, .remove = remove_stored, .rename = rename_stored,
     .render = stored_text_render, .accept = set_accept, .size = stored_text_size},
    {0},
};

const struct node achievement_nodes[] = {
    {"sets", &kind_directory, .children = set_nodes},
    {"events", &kind_events, .listed = node_never_listed},
    {"presence", &kind_text, .render = presence_render},
    {NULL, &kind_text, NODE_WHOLE_WRITE | NODE_SCRIPT | NODE_ALWAYS_NEW, .texts = &trigger_texts,
     .exists = trigger_exists, .may_write = trigger_may_write, .list = list_stored, .make = make,
     .remove = trigger_remove, .rename = rename_stored, .touch = trigger_touch,
     .render = trigger_render, .apply = trigger_apply},
    {0},
};
