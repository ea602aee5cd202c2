#include "features/labels/bind.h"

#include "base/work.h"
#include "features/game/memory.h"
#include "features/labels/layouts.h"
#include "model/bizhawk_names.h"
#include "model/standard_layout.h"
#include "model/value.h"

#include <inttypes.h>
#include <string.h>

#define PAGE 256
#define PAGES_AT_ONCE 256
#define PACKED_MBC2 256

/* Bytes of a label that are on the bus but in no region, so that only asking tells if they exist.
 */
struct doubt {
    uint64_t address;
    unsigned label;
};

struct binder {
    struct game *game;
    struct label_file *file;
    GArray *doubts;
    GPtrArray *values;
};

static const char *console_id(const struct game *game)
{
    return game->map->console ? game->map->console->id : game->status.system;
}

static bool check_console(const struct binder *binder, struct emu_error *err)
{
    const struct game *game = binder->game;
    GPtrArray *consoles = binder->file->consoles;
    bool fits = g_ptr_array_find_with_equal_func(consoles, console_id(game), g_str_equal, NULL);
    if (!game->map->console && !binder->file->any_6502 && !(fits && game->map->told))
        return emu_fail(err, EMU_UNSUPPORTED,
                        "the addresses of a %s file depend on the console: %s",
                        binder->file->format,
                        game->map->hint ? game->map->hint : "this one is not known, or is another");
    if (!game->map->console || fits || consoles->len == 0)
        return true;

    g_autoptr(GString) ids = g_string_new(NULL);
    for (unsigned i = 0; i < consoles->len; i++)
        g_string_append_printf(ids, "%s%s", i > 0 ? " or " : "", (char *)consoles->pdata[i]);
    return emu_fail(err, EMU_INVALID, "this %s file is for another console: %s, not %s",
                    binder->file->format, ids->str, console_id(game));
}

/* An offset in the whole of a memory, of which our regions may show a part, or two. */
static bool find_in_memory(const struct game *game, struct spot *spot)
{
    if (!spot->region)
        return true;
    const struct region *region = map_bank(game->map, spot->region, &spot->offset, NULL);
    if (!region)
        return false;
    spot->region = region->name;
    /* mGBA packs the MBC2's 512 half bytes in pairs, so none is where its name says. */
    if (console_is(game->map->console, "game_boy") && region->flags & REGION_SAVE &&
        region->size == PACKED_MBC2)
        return false;
    /* By the map, a NES's rom is the banks that are switched in. */
    return strcmp(region->name, "rom") != 0 || strcmp(console_id(game), "nes") != 0 ||
           region->start.space >= EMU_SPACE_DOMAINS;
}

static bool find_in_domain(const struct binder *binder, const struct label *label,
                           struct spot *spot)
{
    const struct game *game = binder->game;
    *spot = (struct spot){NULL, label->address};
    if (g_ascii_strcasecmp(label->memory, bizhawk_main_bus(console_id(game))) == 0)
        return true;
    const struct region *ewram = map_region(game->map, "ewram", NULL);
    if (ewram && g_ascii_strcasecmp(label->memory, "Combined WRAM") == 0) {
        bool first = spot->offset < ewram->size;
        *spot = (struct spot){first ? "ewram" : "iwram", spot->offset - (first ? 0 : ewram->size)};
        return true;
    }
    for (unsigned i = 0; i < game->map->regions->len; i++) {
        const struct region *region = map_region_at(game->map, i);
        if (*region->domain && region->start.address == 0 &&
            g_ascii_strcasecmp(region->domain, label->memory) == 0)
            spot->region = region->name;
    }
    if (!spot->region)
        spot->region = bizhawk_usual_region(console_id(game), label->memory);
    if (!spot->region) {
        g_autofree char *lower = g_ascii_strdown(label->memory, -1);
        const struct region_spec *spec = console_region(game->map->console, lower);
        spot->region = spec ? spec->name : NULL;
        /* It is on no bus, so it is not among the console's regions. */
        if (console_is(game->map->console, "super_nes") && strcmp(lower, "vram") == 0)
            spot->region = "vram";
    }
    return spot->region != NULL;
}

static bool find_cheat(const struct game *game, struct label *label, struct spot *spot)
{
    const struct region *ram = layout_cheat_ram(game);
    label->omission = LAYOUT_NO_CHEAT_RAM;
    spot->region = ram ? ram->name : NULL;
    return ram && label->address < ram->size;
}

static bool find(const struct binder *binder, struct label *label, struct spot *spot)
{
    const struct game *game = binder->game;
    *spot = (struct spot){label->memory, label->address};
    if (label->console && strcmp(label->console, console_id(game)) != 0)
        return false;
    switch (label->space) {
    case LABEL_BANKED:
        return layout_find_banked(game, label->bank, label->address, spot);
    case LABEL_DOMAIN:
        return find_in_domain(binder, label, spot);
    case LABEL_CHEATS:
        return find_cheat(game, label, spot);
    case LABEL_ACHIEVEMENTS:
        return standard_find(game->map, label->address, &spot->region, &spot->offset);
    default:
        return true;
    }
}

/* Turns a value among bytes that are stored in reversed groups into the console's own view of it.
 * One that has its parts out of order there has no type. */
static bool unswap(unsigned swap, struct spot *spot, struct type *type)
{
    uint64_t last = spot->offset + type->size - 1;
    if (!type_is_number(type))
        return spot->offset % swap == 0 && type->size % swap == 0;
    if (spot->offset / swap != last / swap)
        return false;
    spot->offset = last ^ (swap - 1);
    type->order = type->order == ORDER_BIG ? ORDER_LITTLE : ORDER_BIG;
    return true;
}

/* Cores swap only main RAM. */
static unsigned stored_swap(const struct memory_map *map, const struct spot *spot)
{
    const struct region *region = spot->region ? map_region(map, spot->region, NULL) : NULL;
    return region && region->flags & REGION_MAIN ? map->console->swap : 1;
}

static const char *value_text(const struct binder *binder, const struct label *label,
                              struct type type, struct spot spot)
{
    if (type.size == 1 ||
        type.order == (map_is_big_endian(binder->game->map) ? ORDER_BIG : ORDER_LITTLE))
        type.order = ORDER_CONSOLE;
    g_autofree char *name = label->type_text ? g_strdup(label->type_text) : type_name(&type);
    g_autofree char *text =
        g_strdup_printf("%s@%s%s0x%" PRIx64, name, spot.region ? spot.region : "",
                        spot.region ? ":" : "", spot.offset);
    return g_string_chunk_insert(binder->file->strings, text);
}

static bool is_ram(const struct memory_map *map, const struct location *at, size_t length)
{
    const struct region *region = map_region_holding(map, at, length);
    if (region || at->space != EMU_SPACE_MEM || !map->console)
        return region && region->flags & REGION_RAM;
    /* BizHawk serves such an address from its bus, and not from the region's domain. */
    for (const struct region_spec *spec = map->console->regions; spec && spec->name; spec++) {
        if (at->address >= spec->bus && at->address + length <= (uint64_t)spec->bus + spec->size)
            return spec->flags & REGION_RAM;
    }
    return false;
}

static const char *bind_one(struct binder *binder, struct label *label)
{
    const struct game *game = binder->game;
    struct type type = label->type;
    struct spot spot;
    struct location at;
    if (label->omission)
        return NULL;
    label->omission = LABEL_UNREACHABLE;
    if (!find(binder, label, &spot) || !find_in_memory(game, &spot))
        return NULL;
    bool stored = label->space == LABEL_CHEATS || label->space == LABEL_ACHIEVEMENTS;
    unsigned swap = stored ? stored_swap(game->map, &spot) : 1;
    if (swap > 1 && !unswap(swap, &spot, &type)) {
        label->omission = "not one run of bytes in this console's own order";
        return NULL;
    }
    if (!map_locate(game->map, spot.region, (int64_t)spot.offset, type.size, false, &at, NULL))
        return NULL;

    if (label->ram_only && !is_ram(game->map, &at, type.size)) {
        label->omission = "not in RAM";
        return NULL;
    }
    if (!map_region_holding(game->map, &at, type.size)) {
        struct doubt ends[] = {{at.address, binder->values->len},
                               {at.address + type.size - 1, binder->values->len}};
        g_array_append_vals(binder->doubts, ends, type.size > 1 ? 2 : 1);
    }
    label->omission = NULL;
    return value_text(binder, label, type, spot);
}

static int by_address(const void *a, const void *b)
{
    uint64_t first = ((const struct doubt *)a)->address;
    uint64_t second = ((const struct doubt *)b)->address;
    return (first > second) - (first < second);
}

static bool sort_job(void *doubts, struct emu_error *err)
{
    (void)err;
    g_array_sort(doubts, by_address);
    return true;
}

/* Reads from the first to the last doubt of each page, and leaves out what lies past a hole. */
static bool settle_some(struct binder *binder, unsigned *next, struct emu_error *err)
{
    const struct doubt *doubts = (const struct doubt *)(void *)binder->doubts->data;
    g_autofree struct access *reads = g_new0(struct access, PAGES_AT_ONCE);
    uint8_t ignored[PAGE];
    size_t count = 0;
    unsigned end = *next;
    for (; end < binder->doubts->len; end++) {
        uint64_t address = doubts[end].address;
        if (count == 0 || reads[count - 1].at.address / PAGE != address / PAGE) {
            if (count == PAGES_AT_ONCE)
                break;
            reads[count++] = (struct access){.at = {EMU_SPACE_MEM, address, 1}, .data = ignored};
        }
        reads[count - 1].length = address + 1 - reads[count - 1].at.address;
    }
    if (!memory_access(binder->game, reads, count, 0, err))
        return false;

    for (const struct access *read = reads; *next < end; ++*next) {
        const struct doubt *doubt = &doubts[*next];
        read += doubt->address / PAGE != read->at.address / PAGE;
        if (read->stopped.stop && doubt->address >= read->at.address + read->stopped.done) {
            binder->values->pdata[doubt->label] = NULL;
            g_array_index(binder->file->labels, struct label, doubt->label).omission =
                LABEL_UNREACHABLE;
        }
    }
    return true;
}

static bool locate_text(const struct memory_map *map, const char *text, struct location *at)
{
    struct place place;
    if (!place_parse(text, &place, NULL) || place.depth > 0 || place.base == PLACE_VARIABLE)
        return false;
    const char *base = place.base == PLACE_BUS ? NULL : place.name;
    return map_locate(map, base, place.offsets[0], 1, false, at, NULL);
}

bool labels_same_bytes(const struct memory_map *map, const char *value, const char *other)
{
    size_t type_length = strcspn(value, "@");
    if (!value[type_length] || strncmp(value, other, type_length + 1) != 0)
        return strcmp(value, other) == 0;
    struct location first;
    struct location second;
    if (!locate_text(map, value + type_length + 1, &first) ||
        !locate_text(map, other + type_length + 1, &second))
        return strcmp(value, other) == 0;
    return first.space == second.space && first.address == second.address;
}

GPtrArray *labels_bind(struct game *game, struct label_file *file, struct emu_error *err)
{
    g_autoptr(GArray) doubts = g_array_new(FALSE, FALSE, sizeof(struct doubt));
    g_autoptr(GPtrArray) values = g_ptr_array_sized_new(file->labels->len);
    struct binder binder = {game, file, doubts, values};
    if (!check_console(&binder, err))
        return NULL;

    struct loop *loop = emu_loop(game->emu);
    for (unsigned i = 0; i < file->labels->len; i++) {
        g_ptr_array_add(values,
                        (void *)bind_one(&binder, &g_array_index(file->labels, struct label, i)));
        if (!task_yield(loop, err))
            return NULL;
    }
    if (!work_run(loop, sort_job, doubts, err))
        return NULL;
    for (unsigned next = 0; next < doubts->len;) {
        if (!settle_some(&binder, &next, err))
            return NULL;
    }
    return g_steal_pointer(&values);
}
