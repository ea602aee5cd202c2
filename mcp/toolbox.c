#include "toolbox.h"

#include "lenient.h"
#include "tools/tools.h"

#include <stdio.h>
#include <string.h>

static const struct family {
    enum tool_set set;
    const char *backend; /* NULL for any */
    const struct tool *tools;
    const char *instructions;
} families[] = {
    {TOOLS_COMPAT, "retroarch", retroarch_tools, retroarch_instructions},
    {TOOLS_COMPAT, "bizhawk", bizhawk_tools, bizhawk_instructions},
    {TOOLS_EMU, NULL, emulator_tools, emulator_instructions},
    {TOOLS_EMU, "libretro", game_tools, game_instructions},
    {TOOLS_EMU, NULL, value_tools, value_instructions},
    {TOOLS_EMU, NULL, play_tools, play_instructions},
    {TOOLS_EMU, NULL, search_tools, search_instructions},
    {TOOLS_EMU, NULL, variable_tools},
    {TOOLS_EMU, NULL, note_tools},
    {TOOLS_EMU, NULL, achievement_tools},
};

static bool offers(const struct toolbox *toolbox, const struct family *family)
{
    return toolbox->set & family->set &&
           (!family->backend || strcmp(family->backend, emu_id(toolbox->emu)) == 0);
}

static bool shows(const struct toolbox *toolbox, const struct tool *tool)
{
    return !(tool->flags &
             (emu_may_change(toolbox->emu, NULL) ? TOOL_STAND_IN : TOOL_CHANGES_GAME));
}

static bool shows_any(const struct toolbox *toolbox, const struct family *family)
{
    const struct tool *tool = family->tools;
    while (tool->name && !shows(toolbox, tool))
        tool++;
    return tool->name != NULL;
}

static void annotate(cJSON *entry, unsigned flags)
{
    bool changes = flags & (TOOL_CHANGES_GAME | TOOL_CHANGES_OURS);
    cJSON *hints = cJSON_AddObjectToObject(entry, "annotations");
    cJSON_AddBoolToObject(hints, "readOnlyHint", !changes);
    if (changes) {
        cJSON_AddBoolToObject(hints, "destructiveHint", (flags & TOOL_DESTRUCTIVE) != 0);
        cJSON_AddBoolToObject(hints, "idempotentHint", (flags & TOOL_IDEMPOTENT) != 0);
    }
    cJSON_AddFalseToObject(hints, "openWorldHint");
}

/* The tool's table, with this emulator's limits filled in. To be freed. */
static struct arg *args_of(const struct toolbox *toolbox, const struct tool *tool)
{
    GArray *args = g_array_new(TRUE, TRUE, sizeof(struct arg));
    for (const struct arg *given = tool->args; given && given->name; given++) {
        struct arg arg = *given;
        if (arg.max == TOOL_MAX_FRAMES)
            arg.max = emu_limits(toolbox->emu)->frames;
        g_array_append_val(args, arg);
    }
    return (void *)g_array_free(args, FALSE);
}

cJSON *toolbox_list(const struct toolbox *toolbox, bool annotated)
{
    cJSON *list = cJSON_CreateArray();
    for (size_t i = 0; i < G_N_ELEMENTS(families); i++) {
        if (!offers(toolbox, &families[i]))
            continue;
        for (const struct tool *tool = families[i].tools; tool->name; tool++) {
            if (!shows(toolbox, tool))
                continue;
            cJSON *entry = json_append_object(list);
            cJSON_AddStringToObject(entry, "name", tool->name);
            cJSON_AddStringToObject(entry, "description", tool->description);
            g_autofree struct arg *args = args_of(toolbox, tool);
            cJSON_AddItemToObject(entry, "inputSchema", schema_describe(args));
            if (annotated)
                annotate(entry, tool->flags);
        }
    }
    return list;
}

const struct tool *toolbox_find(const struct toolbox *toolbox, const char *name)
{
    const struct tool *found = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(families); i++) {
        for (const struct tool *tool = families[i].tools; tool->name; tool++) {
            if (strcmp(tool->name, name) == 0 && offers(toolbox, &families[i]) &&
                (!found || shows(toolbox, tool)))
                found = tool;
        }
    }
    return found;
}

static void add_text(cJSON *content, const char *text)
{
    cJSON *block = json_append_object(content);
    cJSON_AddStringToObject(block, "type", "text");
    cJSON_AddStringToObject(block, "text", text);
}

static void add_outcome(struct call *call, cJSON *content)
{
    g_autofree char *data = call->data ? json_print(call->data) : NULL;
    if (data || call->text->len > 0)
        add_text(content, data ? data : call->text->str);
    while (call->blocks->child)
        cJSON_AddItemToArray(content, cJSON_DetachItemFromArray(call->blocks, 0));
}

static void report_success(struct call *call, bool structured, cJSON *result)
{
    bool has_picture = call->blocks->child != NULL;
    add_outcome(call, cJSON_AddArrayToObject(result, "content"));
    /* Some clients show the model the structured content alone, which would lose a picture. */
    if (call->data && structured && !has_picture)
        cJSON_AddItemToObject(result, "structuredContent", g_steal_pointer(&call->data));
}

static void report_failure(struct call *call, cJSON *result)
{
    cJSON *content = cJSON_AddArrayToObject(result, "content");
    add_text(content, call->err.text);
    if (call->shown_on_failure)
        add_outcome(call, content);
    cJSON_AddTrueToObject(result, "isError");
    if (emu_options(call->emu)->verbose)
        fprintf(stderr, "emufs-mcp: %s: %s\n", call->tool->name, call->err.text);
}

void toolbox_run(const struct toolbox *toolbox, const struct tool *tool, cJSON *args,
                 bool structured, cJSON *result)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(cJSON) blocks = cJSON_CreateArray();
    g_autofree struct arg *table = args_of(toolbox, tool);
    struct call call = {.session = toolbox->session,
                        .emu = toolbox->emu,
                        .tool = tool,
                        .args = args,
                        .text = text,
                        .blocks = blocks};
    /* The compatible tools promise to refuse what is outside their schema. */
    if (g_str_has_prefix(tool->name, "emu_"))
        lenient_mend(table, args);
    if ((!(tool->flags & TOOL_CHANGES_GAME) || emu_may_change(call.emu, &call.err)) &&
        schema_check(table, args, &call.err) && task_may_continue(emu_loop(call.emu), &call.err) &&
        tool->run(&call))
        report_success(&call, structured, result);
    else
        report_failure(&call, result);
    cJSON_Delete(call.data);
}

char *toolbox_instructions(const struct toolbox *toolbox)
{
    GString *text = g_string_new(NULL);
    g_string_printf(text,
                    "These tools reach a game running in %s. A call returns once its effect has "
                    "happened. Calls sent together overlap, in no set order.",
                    emu_name(toolbox->emu));
    if (!emu_may_change(toolbox->emu, NULL))
        g_string_append(text, " This server is read-only: it cannot change or pause the game.");
    for (size_t i = 0; i < G_N_ELEMENTS(families); i++) {
        if (offers(toolbox, &families[i]) && shows_any(toolbox, &families[i]) &&
            families[i].instructions)
            g_string_append_printf(text, "\n\n%s", families[i].instructions);
    }
    return g_string_free(text, FALSE);
}
