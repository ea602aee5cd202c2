/* Finding where a game keeps something: searches, pointer scans, and snapshots to compare with. */
#include "features/search/search.h"

#include "features/search/align.h"
#include "features/search/chains.h"
#include "features/search/pointer_scan.h"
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

/* Appends to `page` those of the lines that the call asks for, which are the `count` from `first`
 * on, and come after `before` others in the answer. */
static bool add_lines(struct call *call, struct results *found, uint64_t first, uint64_t count,
                      uint64_t before, cJSON *page)
{
    uint64_t offset = (uint64_t)arg_integer(call->args, "offset");
    uint64_t from = MAX(offset, before);
    uint64_t end = MIN(offset + (uint64_t)arg_integer(call->args, "limit"), before + count);
    if (from >= end)
        return true;
    found->rewind(found);
    if (!results_skip(found, emu_loop(call->session->emu), first + from - before, &call->err))
        return false;
    g_autoptr(GString) line = g_string_new(NULL);
    for (; from < end && found->next(found, g_string_truncate(line, 0)); from++)
        cJSON_AddItemToArray(page, cJSON_CreateString(g_strchomp(line->str)));
    return true;
}

/* The counts by region are left out where the scope or the `shown` lines already tell them. */
static void show_counts(struct call *call, const struct results *found, const GArray *parts,
                        uint64_t shown)
{
    cJSON_AddNumberToObject(call_data(call), "count", (double)found->count);
    if (found->areas->len == 1 || (parts->len <= 1 && found->count <= shown))
        return;
    cJSON *regions = cJSON_AddObjectToObject(call->data, "regions");
    for (unsigned i = 0; i < parts->len; i++) {
        const struct results_part *part = &g_array_index(parts, struct results_part, i);
        cJSON *count = cJSON_GetObjectItemCaseSensitive(regions, part->region);
        if (!count)
            count = cJSON_AddNumberToObject(regions, part->region, 0);
        cJSON_SetNumberHelper(count, count->valuedouble + (double)part->count);
    }
}

static bool show_page(struct call *call, struct results *found, const struct memory_map *map)
{
    g_autoptr(GArray) parts = results_parts(found, map);
    bool from_start = arg_integer(call->args, "offset") == 0;
    show_counts(call, found, parts, from_start ? (uint64_t)arg_integer(call->args, "limit") : 0);
    cJSON *page = cJSON_AddArrayToObject(call->data, "results");
    uint64_t before = 0;
    for (unsigned i = 0; i < parts->len; i++) {
        const struct results_part *part = &g_array_index(parts, struct results_part, i);
        if (!add_lines(call, found, part->first, part->count, before, page))
            return false;
        before += part->count;
    }
    return true;
}

static void show_unreached(struct call *call, const struct search *search)
{
    const char *unreached = map_unreached(search->game->map);
    if (unreached && !json_get(call_data(call), "unreached"))
        cJSON_AddStringToObject(call->data, "unreached", unreached);
}

static bool results(struct call *call)
{
    const struct search *search = search_find(call->session, name_of(call), &call->err);
    if (!search)
        return false;
    g_autoptr(results_t) found = search_results(search);
    if (!show_page(call, found, search->game->map))
        return false;
    if (found->count > 0)
        return true;
    cJSON_AddStringToObject(call->data, "hint",
                            "undo takes the last filter back; or start with another type");
    show_unreached(call, search); /* an empty page does not wait */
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
    if (!search_parse_type(call->session, type_text, &type, &call->err))
        return call_blame(call, "type");
    type = type_ordered(type, false);
    if (!text)
        return true;
    if (!filter_parse_for_search(text, &type, &parsed, &call->err))
        return call_blame(call, "filter");
    return !filter_looks_back(&parsed) ||
           emu_fail(&call->err, EMU_INVALID,
                    "`filter`: start has no earlier capture to compare with; start without it, "
                    "let the game run, then use the action filter");
}

/* An argument as the text that the library reads, or NULL. */
static char *setting_of(const struct call *call, const char *name)
{
    const cJSON *value = json_get(call->args, name);
    return value ? arg_text(value) : NULL;
}

static bool start(struct call *call)
{
    const char *type = json_get(call->args, "type") ? arg_string(call->args, "type") : "u8";
    const char *scope = arg_string(call->args, "scope");
    g_autofree char *align = setting_of(call, "align");
    struct search_settings settings = {type, scope ? scope : "all", align ? align : "1"};
    if (!check_start(call, type) || !align_parse(settings.align, &(unsigned){0}, &call->err))
        return false;
    if (!search_start(call->session, name_of(call), settings, &call->err))
        return scope && call->err.code != EMU_TOO_BIG && call_blame(call, "scope");
    bool is_filtered = json_get(call->args, "filter");
    if (is_filtered && !filter(call))
        return emu_fail(&call->err, call->err.code,
                        "the search was started, but `filter` failed: %s", call->err.text);
    const struct search *search = search_find(call->session, name_of(call), &call->err);
    if (!search)
        return false;
    if (!is_filtered) {
        g_autoptr(results_t) found = search_results(search);
        g_autoptr(GArray) parts = results_parts(found, search->game->map);
        show_counts(call, found, parts, 0);
    }
    /* A scope that names its memory has all of it. */
    if (!g_ascii_strcasecmp(search->scope, "all") || !g_ascii_strcasecmp(search->scope, "work"))
        show_unreached(call, search);
    return true;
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

static bool show_chains(struct call *call)
{
    const struct pointer_scan *scan = pointer_scan_find(call->session, name_of(call), &call->err);
    if (!scan)
        return false;
    g_autoptr(results_t) found = pointer_scan_results(scan);
    unsigned targets = pointer_scan_targets(scan);
    cJSON_AddNumberToObject(call_data(call), "count", (double)found->count);
    cJSON_AddNumberToObject(call->data, "targets", targets);
    if (!add_lines(call, found, 0, found->count, 0, cJSON_AddArrayToObject(call->data, "results")))
        return false;
    if (targets == 1)
        cJSON_AddStringToObject(call->data, "hint",
                                found->count > 0
                                    ? "most are chance: let the thing move, and give its new place"
                                    : "try a larger depth or reach, scope all, or a smaller type");
    if (targets > 1 && found->count == 0)
        cJSON_AddStringToObject(call->data, "hint",
                                "no chain led to each target in turn; the target \"undo\" takes "
                                "the last back, and \"reset\" starts again");
    return true;
}

static bool pointers(struct call *call)
{
    static const char *const names[SCAN_SETTINGS] = {
        [SCAN_DEPTH] = "depth", [SCAN_REACH] = "reach", [SCAN_SCOPE] = "scope",
        [SCAN_TYPE] = "type",   [SCAN_ALIGN] = "align",
    };
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *target = setting_of(call, "target");
    struct scan_request request = {.target = target};
    for (size_t i = 0; i < SCAN_SETTINGS; i++) {
        g_ptr_array_add(texts, setting_of(call, names[i]));
        request.settings[i] = texts->pdata[i];
        if (request.settings[i] && !target)
            return emu_fail(&call->err, EMU_INVALID, "`%s` needs a `target`", names[i]);
    }
    if (target && !pointer_scan_apply(call->session, name_of(call), &request, &call->err))
        return false;
    return show_chains(call);
}

static bool end(struct call *call)
{
    bool had_scan = pointer_scan_end(call->session, name_of(call), NULL);
    bool had_search = search_end(call->session, name_of(call), had_scan ? NULL : &call->err);
    return (had_scan || had_search) && call_say(call, "Ended %s", name_of(call));
}

static const struct action search_actions[] = {
    {"start", start, .takes = CHOICES("type", "scope", "align", "filter")},
    {"filter", filter, CHOICES("filter")},
    {"undo", undo},
    {"results", results},
    {"history", history},
    {"pointers", pointers, .takes = CHOICES("target", "depth", "reach", "type", "scope", "align")},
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
    g_autoptr(game_t) game = session_game(call->session, &call->err);
    if (!game)
        return false;
    g_autoptr(results_t) found = snapshot_store_diff(call->session, name_of(call), &call->err);
    if (!found || !show_page(call, found, game->map))
        return false;
    g_autofree char *skipped = snapshot_store_skipped(call->session, name_of(call));
    if (skipped)
        cJSON_AddStringToObject(call->data, "warning", skipped);
    return true;
}

static bool restore(struct call *call)
{
    if (!snapshot_store_restore(call->session, name_of(call), &call->err))
        return false;
    g_autofree char *skipped = snapshot_store_skipped(call->session, name_of(call));
    return call_say(call, "Restored %s", name_of(call)) && call_warn(call, skipped);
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
     .choices = CHOICES("start", "filter", "undo", "results", "history", "pointers", "end")},
    {"filter", ARG_STRING,
     "= != < <= > >= with N, previous or first (capture); N..M; changed; unchanged; increased or "
     "decreased [N or N..M]; \"bytes 01 ?? 03\"; \"text WORD\"; \"relative WORD\" (text in an "
     "unknown alphabet). Give start one only if the value is known"},
    {"type", ARG_STRING,
     "For start: u8 (default), s8, u16, s16, u24, u32, s32, f32, bcd8 to bcd32, or strN:TABLE. For "
     "pointers: theirs, if not the console's usual"},
    {"scope", ARG_STRING,
     "For start or pointers: all (start's default), work (no video or save RAM), or regions and "
     "ranges (\"wram sram\", \"0xC000..0xCFFF\")"},
    {"align", ARG_INTEGER,
     "1, 2 or 4: only places that are multiples. On 32-bit consoles, give "
     "the type's size",
     .min = 1, .max = 4},
    {"target", ARG_INTEGER_OR_STRING,
     "For pointers: a PLACE. The first finds the chains that lead to it; give its new place once "
     "it has moved, to keep those that follow it. Or undo, or reset. Without it, lists them",
     .max = UINT32_MAX},
    {"depth", ARG_INTEGER, "For pointers: most in a chain; default 2", .min = 1,
     .max = CHAIN_DEPTH_LIMIT},
    {"reach", ARG_INTEGER_OR_STRING, "For pointers: largest offset; default 0x400",
     .max = CHAIN_REACH_LIMIT},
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
     "keeps the candidates that pass, comparing with the capture before. Gives their count, by "
     "region "
     "too, and a page of \"VALUE current previous\", work RAM first. pointers finds the chains "
     "that lead to a thing that moves in memory. A large capture pauses the game for a moment.",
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
