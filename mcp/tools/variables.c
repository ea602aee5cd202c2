/* What is done with a value once it is found: naming it, and holding it. */
#include "features/store/variables.h"

#include "base/file.h"
#include "features/labels/export.h"
#include "features/labels/formats/label.h"
#include "features/labels/import.h"
#include "features/live/freeze.h"
#include "features/store/notes.h"
#include "features/store/previous.h"
#include "features/store/stored_labels.h"
#include "features/store/types.h"
#include "tools/tools.h"

#include <string.h>

#define EXPORT_LIMIT ((size_t)64 * 1024)

struct page {
    struct call *call;
    const char *match;
    cJSON *shown;
    unsigned matched;
};

static void add_to_page(void *data, const char *name, const char *value)
{
    struct page *page = data;
    if ((!page->match || strcasestr(name, page->match)) &&
        call_page_has(page->call, page->matched++))
        cJSON_AddStringToObject(page->shown, name, value);
}

/* A note with a variable's name describes it. */
static void add_notes(struct call *call, const struct game *game, const cJSON *shown)
{
    cJSON *notes = NULL;
    for (const cJSON *variable = shown->child; variable; variable = variable->next) {
        g_autofree char *summary = notes_summary(game, variable->string);
        if (!summary)
            continue;
        if (!notes)
            notes = cJSON_AddObjectToObject(call->data, "notes");
        cJSON_AddStringToObject(notes, variable->string, summary);
        if (!task_yield(emu_loop(call->emu), NULL))
            return;
    }
}

static bool list_previous(struct call *call)
{
    g_autoptr(game_t) game = session_game(call->session, &call->err);
    g_autoptr(name_file_t) file = game ? previous_load(call->session, game, &call->err) : NULL;
    if (!file)
        return false;
    cJSON *count = cJSON_AddNumberToObject(call_data(call), "count", 0);
    struct page page = {.call = call,
                        .match = arg_string(call->args, "match"),
                        .shown = cJSON_AddObjectToObject(call->data, "previous")};
    for (unsigned i = 0; i < file->names->len; i++) {
        const char *name = file->names->pdata[i];
        add_to_page(&page, name, g_hash_table_lookup(file->values, name));
    }
    cJSON_SetNumberHelper(count, page.matched);
    add_notes(call, game, page.shown);
    return true;
}

static bool list_variables(struct call *call)
{
    g_autoptr(game_t) game = session_game(call->session, &call->err);
    if (!game)
        return false;
    cJSON *count = cJSON_AddNumberToObject(call_data(call), "count", 0);
    struct page page = {.call = call,
                        .match = arg_string(call->args, "match"),
                        .shown = cJSON_AddObjectToObject(call->data, "vars")};
    if (!variables_each(call->session, game, add_to_page, &page, &call->err))
        return false;
    cJSON_SetNumberHelper(count, page.matched);
    add_notes(call, game, page.shown);
    g_autoptr(name_file_t) waiting = previous_load(call->session, game, NULL);
    if (waiting && waiting->names->len > 0)
        cJSON_AddNumberToObject(call->data, "previous", waiting->names->len);
    tool_count_types(call, game);

    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
    if (!stored_labels_list(call->session, files, &call->err))
        return false;
    if (files->len > 0)
        cJSON_AddItemToObject(
            call->data, "files",
            cJSON_CreateStringArray((const char *const *)files->pdata, (int)files->len));
    return true;
}

static bool define(struct call *call)
{
    const char *name = arg_string(call->args, "name");
    const char *value = arg_string(call->args, "value");
    if (!value_check_name(name, &call->err))
        return call_blame(call, "name");
    if (variables_define(call->session, name, value, arg_boolean(call->args, "replace"),
                         &call->err))
        return call_say(call, "%s is %s", name, value);
    if (call->err.code != EMU_EXISTS)
        return call_blame(call, "value");
    return emu_fail(&call->err, EMU_EXISTS, "%s is defined already; set `replace` to change it",
                    name);
}

static bool remove_variable(struct call *call)
{
    const char *name = arg_string(call->args, "name");
    if (variables_remove(call->session, name, &call->err))
        return call_say(call, "Removed %s", name);
    if (call->err.code == EMU_NOT_FOUND && previous_remove(call->session, name, NULL))
        return call_say(call, "Removed %s from previous", name);
    return call_blame(call, "name");
}

static bool import(struct call *call)
{
    const char *path = arg_string(call->args, "path");
    if (type_is_table_file(path))
        return tool_import_table(call, path);
    if (json_get(call->args, "name"))
        return emu_fail(&call->err, EMU_INVALID, "import takes a `name` only for a .tbl");
    g_autofree char *name = g_path_get_basename(path);
    g_autoptr(GString) source =
        file_read_on_worker(emu_loop(call->session->emu), path, LABEL_FILE_LIMIT, &call->err);
    return (source && labels_import(call->session, name, source, call->text, &call->err)) ||
           call_blame(call, "path");
}

static bool forget(struct call *call)
{
    g_autofree char *name = g_path_get_basename(arg_string(call->args, "path"));
    return (variables_forget_labels(call->session, name, &call->err) || call_blame(call, "path")) &&
           call_say(call, "Removed the names of %s", name);
}

static bool export_variables(struct call *call)
{
    return export_watches(call->session, arg_string(call->args, "match"), call->text, &call->err) &&
           (call->text->len <= EXPORT_LIMIT ||
            emu_fail(&call->err, EMU_TOO_BIG, "the list is over %zu bytes; narrow it with `match`",
                     EXPORT_LIMIT));
}

static const struct action variable_actions[] = {
    {"list", list_variables, .takes = CHOICES("match")},
    {"previous", list_previous, .takes = CHOICES("match")},
    {"define", define, CHOICES("name", "value"), CHOICES("replace")},
    {"remove", remove_variable, CHOICES("name")},
    {"import", import, CHOICES("path"), CHOICES("name")},
    {"forget", forget, CHOICES("path")},
    {"export", export_variables, .takes = CHOICES("match")},
    {"types", tool_list_types, .takes = CHOICES("name", "match")},
    {"define_type", tool_define_type, CHOICES("name", "value"), CHOICES("replace")},
    {"remove_type", tool_remove_type, CHOICES("name")},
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
        cJSON_AddItemToObject(
            held, freeze->value,
            tool_value_json(&freeze->binding->value.type, freeze->binding->wanted));
    }
    return true;
}

static bool hold(struct call *call)
{
    const char *value = arg_string(call->args, "value");
    const cJSON *to = json_get(call->args, "to");
    if (!tool_check_value(call, value, true))
        return call_blame(call, "value");
    g_autofree char *text = to ? tool_value_text(call, value, to) : g_strdup("");
    if (text && freeze_hold(call->session, value, text, &call->err))
        return list_freezes(call);
    bool unfit = call->err.code == EMU_INVALID || call->err.code == EMU_RANGE;
    return call_blame(call, to && unfit ? "to" : "value");
}

static bool release(struct call *call)
{
    const char *value = arg_string(call->args, "value");
    if (value)
        return (freeze_release(call->session, value, &call->err) || call_blame(call, "value")) &&
               list_freezes(call);

    for (const GPtrArray *all = freeze_list(call->session); all->len > 0;) {
        g_autofree char *first = g_strdup(((const struct freeze *)all->pdata[0])->value);
        if (!freeze_release(call->session, first, &call->err))
            return false;
    }
    return list_freezes(call);
}

static bool export_freezes(struct call *call)
{
    return export_cheats(call->session, call->text, &call->err);
}

static const struct action freeze_actions[] = {
    {"hold", hold, CHOICES("value"), CHOICES("to")},
    {"list", list_freezes},
    {"release", release, .takes = CHOICES("value")},
    {"export", export_freezes},
    {0},
};

static bool use_freezes(struct call *call)
{
    return call_action(call, freeze_actions);
}

static const struct arg variable_args[] = {
    {"action", ARG_STRING, .required = true,
     .choices = CHOICES("list", "define", "remove", "import", "forget", "export", "previous",
                        "types", "define_type", "remove_type")},
    {"name", ARG_STRING},
    {"value", ARG_STRING,
     "For define: TYPE@PLACE. For define_type, lines: \"struct SIZE\" then OFFSET TYPE NAME; "
     "\"enum u8\" then NUMBER NAME; or HEX=TEXT if name ends in .tbl"},
    {"replace", ARG_BOOLEAN, "For define and define_type: allow changing an existing name"},
    {"match", ARG_STRING, "For list, previous, types and export: only names that contain this"},
    {"path", ARG_STRING,
     "For import and forget: a .sym, .noi, ELF, ca65, .mlb, .nl, .wch, .cht or RetroAchievements "
     "notes file; for import also a .tbl"},
    PAGE_ARGS,
    {0},
};

static const struct arg freeze_args[] = {
    {"action", ARG_STRING, .required = true,
     .choices = CHOICES("hold", "list", "release", "export")},
    {"value", ARG_STRING,
     "A VALUE: \"lives\", \"u8@0xC010\". For release: as it was held; default all"},
    {"to", ARG_DATA, "For hold: what to keep in it; default what it has now"},
    {0},
};

const struct tool variable_tools[] = {
    {"emu_vars", use_variables, TOOL_CHANGES_OURS | TOOL_DESTRUCTIVE | TOOL_IDEMPOTENT,
     "Names for values, usable wherever a VALUE is. They are kept on disk for each game, so list "
     "them before searching anew. export gives a BizHawk .wch. previous lists an earlier build's "
     "fixed addresses: define those that still hold.",
     variable_args},
    {"emu_freeze", use_freezes, TOOL_CHANGES_GAME | TOOL_DESTRUCTIVE | TOOL_IDEMPOTENT,
     "Hold a value by writing it again every frame, until it is released, the game changes or this "
     "server ends. Gives all that are held; export, as a RetroArch .cht.",
     freeze_args},
    {0},
};
