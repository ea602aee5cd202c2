#include "features/search/pointer_scan.h"

#include "features/live/value_io.h"
#include "features/search/align.h"
#include "features/search/chains.h"

#include <string.h>

#define DEFAULT_DEPTH 2
#define DEFAULT_REACH 0x400
#define DEFAULT_SCOPE "work"

/* A scan after one request. The next request makes another, which replaces it on success. */
struct pointer_scan {
    struct game *game;
    unsigned depth;
    uint32_t reach;
    char *scope;
    struct type type; /* a size of 0 is the console's */
    unsigned align;   /* 0 is the console's */

    unsigned targets;
    char *target;
    uint32_t bank; /* of the first */
    GArray *areas;
    struct chains *chains;
    struct pointer_scan *before; /* for one undo */
};

static void scan_unref(void *scan);

static void scan_clear(void *data)
{
    struct pointer_scan *scan = data;
    game_unref(scan->game);
    g_free(scan->scope);
    g_free(scan->target);
    g_clear_pointer(&scan->areas, g_array_unref);
    g_clear_pointer(&scan->chains, chains_unref);
    g_clear_pointer(&scan->before, scan_unref);
}

static void scan_unref(void *scan)
{
    g_rc_box_release_full(scan, scan_clear);
}

typedef struct pointer_scan scan_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(scan_t, scan_unref)

/* One with no target yet, and the settings of `like`, which may be NULL. */
static struct pointer_scan *scan_new(struct game *game, const struct pointer_scan *like)
{
    struct pointer_scan *scan = g_rc_box_new0(struct pointer_scan);
    scan->game = game_ref(game);
    scan->depth = like ? like->depth : DEFAULT_DEPTH;
    scan->reach = like ? like->reach : DEFAULT_REACH;
    scan->scope = g_strdup(like ? like->scope : DEFAULT_SCOPE);
    if (like) {
        scan->type = like->type;
        scan->align = like->align;
    }
    return scan;
}

GHashTable *pointer_scans_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, scan_unref);
}

const struct pointer_scan *pointer_scan_find(struct session *session, const char *name,
                                             struct emu_error *err)
{
    const struct pointer_scan *scan = g_hash_table_lookup(session->pointer_scans, name);
    if (!scan)
        emu_fail(err, EMU_NOT_FOUND, "there is no pointer scan \"%s\"; start one first", name);
    return scan;
}

void pointer_scan_names(const struct session *session, GPtrArray *names)
{
    g_autofree void **keys = g_hash_table_get_keys_as_array(session->pointer_scans, NULL);
    for (void **key = keys; *key; key++)
        g_ptr_array_add(names, g_strdup(*key));
}

bool pointer_scan_end(struct session *session, const char *name, struct emu_error *err)
{
    return pointer_scan_find(session, name, err) &&
           g_hash_table_remove(session->pointer_scans, name);
}

static struct type usual_type(const struct pointer_scan *scan)
{
    const struct console *console = scan->game->map->console;
    return (struct type){.kind = TYPE_UNSIGNED, .size = console ? console->pointer : 4};
}

static struct type type_of(const struct pointer_scan *scan)
{
    return scan->type.size > 0 ? scan->type : usual_type(scan);
}

/* Processors with 32-bit pointers cannot read one from anywhere else. The 68000 needs only an even
 * address, and is the one whose cores swap pairs. */
static unsigned align_of(const struct pointer_scan *scan)
{
    const struct console *console = scan->game->map->console;
    if (scan->align > 0)
        return scan->align;
    if (usual_type(scan).size < 4 || type_of(scan).size % 2 != 0)
        return 1;
    return console && console->swap == 2 ? 2 : type_of(scan).size;
}

char *pointer_scan_setting(const struct pointer_scan *scan, enum scan_setting setting)
{
    struct type type = type_of(scan);
    switch (setting) {
    case SCAN_DEPTH:
        return g_strdup_printf("%u", scan->depth);
    case SCAN_REACH:
        return g_strdup_printf("0x%x", scan->reach);
    case SCAN_SCOPE:
        return g_strdup(scan->scope);
    case SCAN_TYPE:
        return type_name(&type);
    default:
        return g_strdup_printf("%u", align_of(scan));
    }
}

static bool set_type(struct pointer_scan *scan, const char *text, struct emu_error *err)
{
    struct type type;
    if (!type_parse(text, &type, NULL) || type.kind != TYPE_UNSIGNED || type.fraction)
        return emu_fail(err, EMU_INVALID,
                        "a pointer's type is u8, u16, u24 or u32, with le or be if need be, not "
                        "\"%s\"",
                        text);
    scan->type = (struct type){.kind = TYPE_UNSIGNED, .size = type.size, .order = type.order};
    return true;
}

static bool set_scope(struct pointer_scan *scan, const char *text, struct emu_error *err)
{
    g_free(scan->scope);
    scan->scope = g_strdup(*text ? text : DEFAULT_SCOPE);
    g_autoptr(GArray) areas = capture_areas(scan->game, scan->scope, err);
    return areas != NULL;
}

static bool set(struct pointer_scan *scan, enum scan_setting setting, const char *text,
                struct emu_error *err)
{
    int64_t number = 0;
    bool ok = false;
    switch (setting) {
    case SCAN_DEPTH:
        ok = text_number(text, "the depth", 1, CHAIN_DEPTH_LIMIT, &number, err);
        scan->depth = (unsigned)number;
        return ok;
    case SCAN_REACH:
        ok = text_number(text, "the reach", 0, CHAIN_REACH_LIMIT, &number, err);
        scan->reach = (uint32_t)number;
        return ok;
    case SCAN_SCOPE:
        return set_scope(scan, text, err);
    case SCAN_TYPE:
        return set_type(scan, text, err);
    default:
        return align_parse(text, &scan->align, err);
    }
}

/* Sets `*changed` if any then differs from what it was. */
static bool set_all(struct pointer_scan *scan, const struct scan_request *request, bool *changed,
                    struct emu_error *err)
{
    for (enum scan_setting setting = 0; setting < SCAN_SETTINGS; setting++) {
        if (!request->settings[setting])
            continue;
        g_autofree char *was = pointer_scan_setting(scan, setting);
        if (!set(scan, setting, request->settings[setting], err))
            return false;
        g_autofree char *is = pointer_scan_setting(scan, setting);
        *changed |= strcmp(was, is) != 0;
    }
    return true;
}

static bool check_has_bus(const struct memory_map *map, struct emu_error *err)
{
    bool has_bus = map->has_bus;
    for (unsigned i = 0; i < map->regions->len; i++)
        has_bus |= map_region_at(map, i)->on_bus;
    return has_bus ||
           emu_fail(err, EMU_UNSUPPORTED,
                    "a pointer holds a bus address, and none is known for this game's memory; use "
                    "a core with a memory map, or BizHawk");
}

static bool find_target(struct session *session, struct game *game, const char *text,
                        uint32_t *address, struct emu_error *err)
{
    /* A search's result is a VALUE, and is welcome as it is. */
    bool is_value = value_has_type(text);
    g_autofree char *value = g_strconcat(is_value ? "" : "u8@", text, NULL);
    struct binding *binding = value_bind_text(session, game, value, false, err);
    if (!binding)
        return false;
    g_autoptr(GPtrArray) bindings = bindings_new();
    g_ptr_array_add(bindings, binding);
    /* Only a read finds the end of a chain, and proves that a bare address is memory. */
    bool is_known = !binding_needs_reading(binding) &&
                    map_region_holding(game->map, &binding->hops[0], 1) != NULL;
    if (!is_known && !bindings_read(game, bindings, NULL, err))
        return false;
    return bus_address_of(game->map, binding->hops[binding->known - 1], address) ||
           emu_fail(err, EMU_INVALID,
                    "%s has no bus address of its own for a pointer to hold; give the address at "
                    "which the game sees it, while its bank is switched in",
                    text);
}

static bool is_same_memory(const struct pointer_scan *a, const struct pointer_scan *b)
{
    bool same = emu_same_game(&a->game->status, &b->game->status) &&
                a->game->map->console == b->game->map->console && a->areas->len == b->areas->len;
    for (unsigned i = 0; same && i < a->areas->len; i++) {
        const struct area *one = &g_array_index(a->areas, struct area, i);
        const struct area *other = &g_array_index(b->areas, struct area, i);
        same = strcmp(one->base, other->base) == 0 && one->size == other->size;
    }
    return same;
}

static bool check_same_memory(const struct pointer_scan *scan, struct emu_error *err)
{
    if (!scan->before->chains || (scan->areas && is_same_memory(scan, scan->before)))
        return true;
    return emu_fail(err, EMU_NO_GAME,
                    "the game has changed since this scan began; reset it with the target "
                    "\"reset\"");
}

/* A short pointer that could never lead to the target counts from the start of the target's bank,
 * as the SNES's do by its data bank register. */
static uint32_t bank_of(const struct pointer_scan *scan, uint32_t target)
{
    unsigned size = type_of(scan).size;
    if (size >= usual_type(scan).size)
        return 0;
    uint32_t highest = (1U << 8 * size) - 1;
    bool is_in_reach = target <= highest + scan->reach ||
                       map_unmirror(scan->game->map, target & highest) == target;
    return is_in_reach ? 0 : target & ~highest;
}

/* `scan->before` has the chains to be narrowed, or none. */
static bool aim(struct session *session, struct pointer_scan *scan, const char *target,
                struct emu_error *err)
{
    struct game *game = scan->game;
    uint32_t address = 0;
    if (!*target)
        return emu_fail(err, EMU_INVALID, "give the PLACE that the pointers lead to");
    scan->areas = capture_areas(game, scan->scope, err);
    if (!check_same_memory(scan, err) || !scan->areas || !check_has_bus(game->map, err) ||
        !find_target(session, game, target, &address, err))
        return false;
    g_autofree uint8_t *data = capture_allocate(capture_size(scan->areas), err);
    if (!data || !capture_read(game, scan->areas, true, data, err))
        return false;

    scan->bank = scan->before->chains ? scan->before->bank : bank_of(scan, address);
    g_autoptr(GArray) windows = bus_windows(game->map, scan->areas);
    struct pointer_view view = {
        .map = game->map,
        .areas = scan->areas,
        .windows = windows,
        .data = data,
        .type = type_ordered(type_of(scan), map_is_big_endian(game->map)),
        .align = align_of(scan),
        .bank = scan->bank,
    };
    struct loop *loop = emu_loop(session->emu);
    if (scan->before->chains)
        scan->chains = chains_narrow(loop, scan->before->chains, &view, address, err);
    else
        scan->chains = chains_find(loop, &view, address, scan->depth, scan->reach, err);
    scan->target = g_strdup(target);
    scan->targets = scan->before->targets + 1;
    return scan->chains != NULL;
}

static bool is_word(const char *target, const char *word)
{
    return target && g_ascii_strcasecmp(target, word) == 0;
}

static struct pointer_scan *undone(const struct pointer_scan *old,
                                   const struct scan_request *request, struct emu_error *err)
{
    if (!old || !old->before) {
        emu_fail(err, EMU_INVALID, "there is no target to undo; only the last one can be");
        return NULL;
    }
    g_autoptr(scan_t) asked = scan_new(old->game, old);
    bool changes = false;
    if (!set_all(asked, request, &changes, err))
        return NULL;
    if (changes) {
        emu_fail(err, EMU_INVALID, "undo keeps the scan's settings; change them with a new target");
        return NULL;
    }
    return g_rc_box_acquire(old->before);
}

/* The scan that `request` makes of `old`, which may be NULL. */
static struct pointer_scan *advance(struct session *session, struct pointer_scan *old,
                                    const struct scan_request *request, struct emu_error *err)
{
    if (is_word(request->target, "undo"))
        return undone(old, request, err);
    g_autoptr(game_t) game = session_game_now(session, err);
    if (!game)
        return NULL;
    g_autoptr(scan_t) blank = scan_new(game, old);
    bool is_reset = is_word(request->target, "reset");
    bool start_over = !old || request->start_over || is_reset;
    if (!set_all(blank, request, &start_over, err))
        return NULL;
    struct pointer_scan *from = start_over ? blank : old;
    if (!request->target || is_reset)
        return g_rc_box_acquire(from);

    g_autoptr(scan_t) scan = scan_new(game, blank);
    scan->before = g_rc_box_acquire(from);
    return aim(session, scan, request->target, err) ? g_steal_pointer(&scan) : NULL;
}

static bool check_room(const struct session *session, struct emu_error *err)
{
    return g_hash_table_size(session->pointer_scans) < POINTER_SCANS_LIMIT ||
           emu_fail(err, EMU_TOO_BIG, "at most %d pointer scans can be open; end one",
                    POINTER_SCANS_LIMIT);
}

bool pointer_scan_apply(struct session *session, const char *name,
                        const struct scan_request *request, struct emu_error *err)
{
    struct pointer_scan *found = g_hash_table_lookup(session->pointer_scans, name);
    g_autoptr(scan_t) old = found ? g_rc_box_acquire(found) : NULL;
    if (!value_check_name(name, err) || (!old && !check_room(session, err)))
        return false;
    g_autoptr(scan_t) scan = advance(session, old, request, err);
    if (!scan || (!old && !check_room(session, err)))
        return false;
    if (g_hash_table_lookup(session->pointer_scans, name) != old)
        return emu_fail(err, EMU_BUSY, "the scan was changed or ended meanwhile");
    if (scan->before)
        g_clear_pointer(&scan->before->before, scan_unref);
    g_hash_table_replace(session->pointer_scans, g_strdup(name), g_steal_pointer(&scan));
    return true;
}

const char *pointer_scan_target(const struct pointer_scan *scan)
{
    return scan->target;
}

unsigned pointer_scan_targets(const struct pointer_scan *scan)
{
    return scan->targets;
}

uint64_t pointer_scan_count(const struct pointer_scan *scan)
{
    return scan->chains ? chains_count(scan->chains) : 0;
}

struct results *pointer_scan_results(const struct pointer_scan *scan)
{
    if (!scan->chains)
        return results_none();
    bool is_usual =
        type_of(scan).size == usual_type(scan).size && scan->type.order == ORDER_CONSOLE;
    g_autofree char *type = pointer_scan_setting(scan, SCAN_TYPE);
    g_autofree char *prefix = g_strconcat(type, "@", NULL);
    return chains_list(scan->chains, is_usual ? "" : prefix);
}
