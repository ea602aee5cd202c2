/* Finding where a game keeps something: searches, and snapshots to compare with. */
#include "features/search/search.h"

#include "features/search/snapshot_store.h"
#include "model/filter.h"
#include "model/value.h"
#include "tools/tools.h"

static const char *name_of(const struct call *call)
{
    return arg_string(call->args, "name");
}

static bool check_name(struct call *call)
{
    return !name_of(call) || value_check_name(name_of(call), &call->err) ||
           call_blame(call, "name");
}

/* Takes `found`. */
static bool show_page(struct call *call, struct results *found)
{
    cJSON_AddNumberToObject(call_data(call), "count", (double)found->count);
    cJSON *results = cJSON_AddArrayToObject(call->data, "results");
    if (!results_skip(found, emu_loop(call->session->emu),
                      (uint64_t)arg_integer(call->args, "offset"), &call->err)) {
        results_free(found);
        return false;
    }

    g_autoptr(GString) line = g_string_new(NULL);
    for (int64_t left = arg_integer(call->args, "limit"); left > 0 && found->next(found, line);
         left--) {
        cJSON_AddItemToArray(results, cJSON_CreateString(g_strchomp(line->str)));
        g_string_truncate(line, 0);
    }
    results_free(found);
    return true;
}

static bool results(struct call *call)
{
    const struct search *search = search_find(call->session, name_of(call), &call->err);
    bool none = search && search_count(search) == 0;
    if (!search || !show_page(call, search_results(search)))
        return false;
    if (none)
        cJSON_AddStringToObject(call->data, "hint",
                                "undo takes the last filter back; or start with another type");
    return true;
}

static bool filter(struct call *call)
{
    if (search_filter(call->session, name_of(call), arg_string(call->args, "filter"), &call->err))
        return results(call);
    return call->err.code != EMU_NOT_FOUND && call_blame(call, "filter");
}

/* Starting replaces the search of that name, so a mistyped filter must be found out first. */
static bool check_start(struct call *call, const char *type_text)
{
    const char *text = arg_string(call->args, "filter");
    struct type type;
    struct filter parsed;
    if (!type_parse(type_text, &type, &call->err))
        return call_blame(call, "type");
    if (!type_is_number(&type))
        return emu_fail(&call->err, EMU_INVALID,
                        "`type` must be a number's; bytes and text are found with a `filter`");
    type = type_ordered(type, false);
    if (!text)
        return true;
    if (!filter_parse(text, &type, &parsed, &call->err))
        return call_blame(call, "filter");
    return parsed.kind == FILTER_WITHIN || parsed.kind == FILTER_OUTSIDE ||
           parsed.kind == FILTER_PATTERN ||
           emu_fail(&call->err, EMU_INVALID,
                    "`filter`: start has no earlier capture to compare with; start without it, "
                    "let the game run, then use the action filter");
}

static bool start(struct call *call)
{
    const char *type = json_get(call->args, "type") ? arg_string(call->args, "type") : "u8";
    const char *scope = arg_string(call->args, "scope");
    if (!check_start(call, type))
        return false;
    if (!search_start(call->session, name_of(call), type, scope ? scope : "all", &call->err))
        return scope && call->err.code != EMU_TOO_BIG && call_blame(call, "scope");
    if (json_get(call->args, "filter"))
        return filter(call) ||
               emu_fail(&call->err, call->err.code,
                        "the search was started, but `filter` failed: %s", call->err.text);
    const struct search *search = search_find(call->session, name_of(call), &call->err);
    return search &&
           cJSON_AddNumberToObject(call_data(call), "count", (double)search_count(search));
}

static bool undo(struct call *call)
{
    return search_filter(call->session, name_of(call), "undo", &call->err) && results(call);
}

static bool history(struct call *call)
{
    const struct search *search = search_find(call->session, name_of(call), &call->err);
    if (!search)
        return false;
    cJSON *steps = cJSON_AddArrayToObject(call_data(call), "history");
    for (unsigned i = 0; i < search->steps->len; i++) {
        const struct search_step *step = &g_array_index(search->steps, struct search_step, i);
        cJSON *entry = json_append_object(steps);
        cJSON_AddStringToObject(entry, "filter", step->filter);
        cJSON_AddNumberToObject(entry, "count", (double)step->count);
    }
    return true;
}

static bool end(struct call *call)
{
    return search_end(call->session, name_of(call), &call->err) &&
           call_say(call, "Ended %s", name_of(call));
}

static const struct action search_actions[] = {
    {"start", start, .takes = CHOICES("type", "scope", "filter")},
    {"filter", filter, CHOICES("filter")},
    {"undo", undo},
    {"results", results},
    {"history", history},
    {"end", end},
    {0},
};

static bool use_search(struct call *call)
{
    return check_name(call) && call_action(call, search_actions);
}

static bool take(struct call *call)
{
    return snapshot_store_take(call->session, name_of(call), &call->err) &&
           call_say(call, "Took %s", name_of(call));
}

static bool diff(struct call *call)
{
    struct results *found = snapshot_store_diff(call->session, name_of(call), &call->err);
    return found && show_page(call, found);
}

static bool restore(struct call *call)
{
    return snapshot_store_restore(call->session, name_of(call), &call->err) &&
           call_say(call, "Restored %s", name_of(call));
}

static bool list(struct call *call)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    if (!snapshot_store_list(call->session, names, &call->err))
        return false;
    cJSON_AddNumberToObject(call_data(call), "count", names->len);
    cJSON *shown = cJSON_AddArrayToObject(call->data, "snapshots");
    for (unsigned i = 0; i < names->len; i++) {
        if (call_page_has(call, i))
            cJSON_AddItemToArray(shown, cJSON_CreateString(names->pdata[i]));
    }
    return true;
}

static bool discard(struct call *call)
{
    return snapshot_store_delete(call->session, name_of(call), &call->err) &&
           call_say(call, "Deleted %s", name_of(call));
}

static const struct action snapshot_actions[] = {
    {"take", take, CHOICES("name")},       {"diff", diff, CHOICES("name")},
    {"restore", restore, CHOICES("name")}, {"list", list},
    {"delete", discard, CHOICES("name")},  {0},
};

static bool use_snapshot(struct call *call)
{
    return check_name(call) && call_action(call, snapshot_actions);
}

static const struct arg search_args[] = {
    {"action", ARG_STRING, .required = true,
     .choices = CHOICES("start", "filter", "undo", "results", "history", "end")},
    {"filter", ARG_STRING,
     "= N, != N, < N, <= N, > N, >= N, N..M, changed, unchanged, increased [N], decreased [N], "
     "\"bytes 01 ?? 03\" or \"text WORD\". Give start one only if the value is known"},
    {"type", ARG_STRING,
     "For start: u8 (default), s8, u16, s16, u24, u32, s32, f32, bcd8 to bcd32"},
    {"scope", ARG_STRING,
     "For start: regions or ranges (\"wram sram\", \"0xC000..0xCFFF\"); default all writable RAM"},
    {"name", ARG_STRING, "To keep several searches apart", .fallback = "\"default\""},
    PAGE_ARGS,
    {0},
};

#define SNAPSHOT_ARGS(...)                                                                         \
    ARGS({"action", ARG_STRING, .required = true, .choices = CHOICES(__VA_ARGS__)},                \
         {"name", ARG_STRING, "For all but list"}, PAGE_ARGS)
#define SNAPSHOT_DESCRIPTION                                                                       \
    "Named copies of the game's writable RAM, kept on disk. diff lists the bytes changed since, "  \
    "as \"VALUE now then\"."

const struct tool search_tools[] = {
    {"emu_search", use_search, TOOL_CHANGES_OURS,
     "Find where the game keeps a number. start captures memory; each filter captures again and "
     "keeps the candidates that pass, comparing with the capture before. Gives their count and a "
     "page of \"VALUE current previous\". A large capture pauses the game for a moment.",
     search_args},
    {"emu_snapshot", use_snapshot, TOOL_CHANGES_GAME | TOOL_DESTRUCTIVE,
     SNAPSHOT_DESCRIPTION " restore writes RAM back, but not the CPU's state as a save state does.",
     SNAPSHOT_ARGS("take", "diff", "restore", "list", "delete")},
    {"emu_snapshot", use_snapshot, TOOL_STAND_IN | TOOL_CHANGES_OURS | TOOL_DESTRUCTIVE,
     SNAPSHOT_DESCRIPTION, SNAPSHOT_ARGS("take", "diff", "list", "delete")},
    {0},
};

const char search_instructions[] =
    "To find something: start emu_search, let the thing change in the game, filter by how it "
    "changed, and repeat until few candidates are left. Then name one with emu_vars.";
