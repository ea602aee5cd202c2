#include "features/play/achievements/report.h"

#include "features/play/achievements/naming.h"

#include <string.h>

static void add_value(const cJSON *value, GString *out)
{
    char number[G_ASCII_DTOSTR_BUF_SIZE];
    if (cJSON_IsNumber(value))
        g_string_append(out, g_ascii_formatd(number, sizeof number, "%.15g", value->valuedouble));
    else if (cJSON_IsString(value))
        g_string_append(out, value->valuestring);
    else
        g_string_append(out, cJSON_IsTrue(value) ? "yes" : "?");
}

static const char *verdict_of(const cJSON *condition)
{
    const cJSON *verdict = json_get(condition, "true");
    if (json_get(condition, "paused"))
        return "paused";
    if (!verdict)
        return "-";
    return cJSON_IsTrue(verdict) ? "true" : "false";
}

static void add_condition(const cJSON *condition, GString *out)
{
    const cJSON *left = json_get(condition, "left");
    const cJSON *right = json_get(condition, "right");
    g_string_append_printf(out, "%s\t%s\t", json_string(condition, "group"),
                           json_string(condition, "text"));
    add_value(json_get(left, "value"), out);
    g_string_append_c(out, '\t');
    if (right)
        add_value(json_get(right, "value"), out);
    else
        g_string_append_c(out, '-');
    g_string_append_printf(out, "\t%s\thits ", verdict_of(condition));
    add_value(json_get(condition, "hits"), out);
    if (json_get(condition, "target")) {
        g_string_append_c(out, '/');
        add_value(json_get(condition, "target"), out);
    }
    const char *first = json_string(left, "variable");
    const char *second = json_string(right, "variable");
    if (first)
        g_string_append_printf(out, "\t%s", first);
    if (second && g_strcmp0(first, second) != 0)
        g_string_append_printf(out, "%c%s", first ? ',' : '\t', second);
    g_string_append_c(out, '\n');
}

bool report_achievement(struct session *session, const char *name, GString *out,
                        struct emu_error *err)
{
    static const char *const keys[] = {"state", "frame",     "approximate", "reason", "measured",
                                       "value", "submitted", "set",         "id",     "trigger"};
    g_autoptr(cJSON) rule = achievements_describe(session, name, err);
    cJSON *conditions = json_get(rule, "conditions");
    if (!rule || !name_operands(session, conditions, err))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        if (!json_get(rule, keys[i]))
            continue;
        g_string_append_printf(out, "%s: ", keys[i]);
        add_value(json_get(rule, keys[i]), out);
        g_string_append_c(out, '\n');
    }
    for (const cJSON *condition = conditions->child; condition; condition = condition->next)
        add_condition(condition, out);
    return true;
}

void report_summary(const cJSON *rule, GString *out)
{
    static const char *const keys[] = {"frame", "measured", "value", "submitted", "reason"};
    g_string_append_printf(out, "%s\t%s", json_string(rule, "state"), json_string(rule, "name"));
    if (json_get(rule, "set") && strcmp(json_string(rule, "kind"), "presence") != 0)
        g_string_append_printf(out, "\t%s %s", json_string(rule, "kind"), json_string(rule, "id"));
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        if (!json_get(rule, keys[i]))
            continue;
        g_string_append_printf(out, "\t%s: ", keys[i]);
        add_value(json_get(rule, keys[i]), out);
    }
    g_string_append(out, json_get(rule, "approximate") ? "\tapproximate\n" : "\n");
}

void report_faults(const cJSON *list, const char *named, GString *out)
{
    for (const cJSON *file = json_get(list, "faults")->child; file; file = file->next) {
        if (named && strcmp(file->string, named) != 0)
            continue;
        for (const cJSON *fault = file->child; fault; fault = fault->next)
            g_string_append_printf(out, "%s: %s\n", file->string, fault->valuestring);
    }
}

bool report_sets(struct session *session, GString *out, struct emu_error *err)
{
    g_autoptr(cJSON) list = achievements_list(session, err);
    if (!list)
        return false;
    report_faults(list, NULL, out);
    const char *last = NULL;
    for (const cJSON *rule = json_get(list, "rules")->child; rule; rule = rule->next) {
        const char *set = json_string(rule, "set");
        if (!set)
            continue;
        if (g_strcmp0(set, last) != 0)
            g_string_append_printf(out, "# %s\n", set);
        last = set;
        report_summary(rule, out);
    }
    return true;
}
