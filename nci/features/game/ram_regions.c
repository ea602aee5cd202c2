#include "features/game/ram_regions.h"

#include "features/game/blocks.h"
#include "features/game/probe.h"
#include "model/standard_layout.h"

#include <string.h>

#define K UINT64_C(1024)
#define GAME_BOY_BANK 16384
#define GAME_BOY_LOGO 0x104
#define GAME_BOY_SAVE_BANKS 0x16000 /* in the standard layout */
#define GBA_HANDLER 0x7ffc          /* in IWRAM */

enum layout {
    LAYOUT_PLAIN,
    LAYOUT_STANDARD,
    LAYOUT_UNCLEAR,
};

/* The system RAMs of the consoles whose two layouts differ in where RAM is. Lists end with 0. */
static const struct {
    const char *console;
    uint64_t sizes[3];
} system_rams[] = {
    {"game_boy", {8 * K, 32 * K}},
    {"nes", {2 * K}},
    {"game_boy_advance", {256 * K}},
};

static const uint64_t save_ram_sizes[] = {512, 1 * K, 2 * K, 8 * K, 32 * K, 64 * K, 128 * K, 0};

static bool is_among(uint64_t size, const uint64_t *sizes)
{
    while (*sizes && *sizes != size)
        sizes++;
    return *sizes != 0;
}

static const uint64_t *system_ram_sizes(const struct console *console)
{
    for (size_t i = 0; i < G_N_ELEMENTS(system_rams); i++) {
        if (strcmp(system_rams[i].console, console->id) == 0)
            return system_rams[i].sizes;
    }
    return NULL;
}

static bool read_ram(struct game *game, uint64_t address, void *data, size_t length, size_t *done,
                     struct emu_error *err)
{
    struct emu_span span = {
        .space = EMU_SPACE_RAM, .address = address, .length = length, .data = data};
    bool ok = emu_transfer(game->emu, &(struct emu_transfer){.spans = &span, .count = 1}, err);
    *done = span.done;
    return ok;
}

/* 64 KiB is also a Game Boy Color's RAM and a large cartridge RAM. The standard layout starts with
 * ROM, which has the logo and never changes; the plain one with RAM that a running game is using.
 */
static bool settle_game_boy(struct game *game, enum layout *layout, struct emu_error *err)
{
    static const uint8_t logo[] = {0xce, 0xed, 0x66, 0x66};
    g_autofree uint8_t *before = g_malloc0(GAME_BOY_BANK);
    g_autofree uint8_t *after = g_malloc0(GAME_BOY_BANK);
    size_t done = 0;
    if (!read_ram(game, 0, before, GAME_BOY_BANK, &done, err))
        return false;
    if (done < GAME_BOY_BANK || memcmp(before + GAME_BOY_LOGO, logo, sizeof logo) == 0)
        return true;
    if (!task_sleep(emu_loop(game->emu), 50 * MILLISECONDS, err) ||
        !read_ram(game, 0, after, GAME_BOY_BANK, &done, err))
        return false;
    if (memcmp(before, after, GAME_BOY_BANK) != 0)
        *layout = LAYOUT_PLAIN;
    else if (game->status.state == EMU_STATE_PAUSED)
        *layout = LAYOUT_UNCLEAR;
    return true;
}

/* 288 KiB is also a Game Boy Advance's EWRAM and a save RAM. The standard layout starts with IWRAM,
 * which ends with the address of the game's interrupt handler. */
static bool settle_game_boy_advance(struct game *game, enum layout *layout, struct emu_error *err)
{
    uint32_t handler = 0;
    size_t done = 0;
    if (!read_ram(game, GBA_HANDLER, &handler, sizeof handler, &done, err))
        return false;
    handler = GUINT32_FROM_LE(handler);
    bool is_code = handler - 0x02000000 < 256 * K || handler - 0x03000000 < 32 * K ||
                   handler - 0x08000000 < 32 * K * K;
    if (!is_code || handler % 4 != 0)
        *layout = LAYOUT_UNCLEAR;
    return true;
}

static void add(struct game *game, const struct console *console, const struct region_spec *spec,
                uint64_t offset, uint64_t size)
{
    if (!map_region(game->map, spec->name, NULL))
        map_add_region(game->map, spec, (struct location){EMU_SPACE_RAM, offset, console->swap},
                       size);
}

static bool add_standard(struct game *game, const struct console *console, struct emu_error *err)
{
    for (const struct region_spec *spec = console->regions; spec->name; spec++) {
        uint32_t offset = 0;
        size_t size = 0;
        if (!standard_offset(console, spec, &offset))
            continue;
        g_autofree uint8_t *bytes = g_malloc(spec->size);
        if (!read_ram(game, offset, bytes, spec->size, &size, err))
            return false;
        if (size >= (spec->least ? spec->least : spec->size))
            add(game, console, spec, offset, size);
    }
    if (console_is(console, "game_boy") && game->map->ram_size > GAME_BOY_SAVE_BANKS)
        map_add_off_bus(game->map, "sramx", REGION_WRITABLE | REGION_RAM | REGION_SAVE,
                        (struct location){EMU_SPACE_RAM, GAME_BOY_SAVE_BANKS, 1},
                        game->map->ram_size - GAME_BOY_SAVE_BANKS);
    return true;
}

/* In how many ways ram is one of these system RAMs and a save RAM; and where the last one ends. */
static unsigned plain_fits(const struct game *game, const uint64_t *system_ram, uint64_t *save_at)
{
    unsigned fits = 0;
    for (; system_ram && *system_ram; system_ram++) {
        if (game->map->ram_size == *system_ram ||
            is_among(game->map->ram_size - *system_ram, save_ram_sizes)) {
            *save_at = *system_ram;
            fits++;
        }
    }
    return fits;
}

/* The most that main RAM can have of a plain ram. */
static uint64_t room_for_main(const struct memory_map *map)
{
    return map->knows_blocks ? map->system_size : map->ram_size;
}

static void add_plain_main(struct game *game, const struct console *console)
{
    uint64_t room = room_for_main(game->map);
    for (const struct region_spec *spec = console->regions; spec->name; spec++) {
        uint64_t size = spec->least && room < spec->size ? spec->least : spec->size;
        if (spec->flags & REGION_MAIN && room >= size)
            add(game, console, spec, 0, size);
    }
}

/* Save RAM is named only where its start is certain. */
static bool add_plain_rest(struct game *game, const struct console *console, struct emu_error *err)
{
    struct memory_map *map = game->map;
    uint64_t save_at = map->system_size;
    if (!map->knows_blocks && plain_fits(game, system_ram_sizes(console), &save_at) != 1)
        return blocks_add_extra(game, map_main_ram(map)->size, err);
    blocks_add(map, save_at);
    return true;
}

/* Main RAM at the start of the standard layout is there in the plain one too. */
static void add_main_only(struct game *game, const struct console *console)
{
    uint64_t room = room_for_main(game->map);
    uint32_t offset = 0;
    uint32_t size = 0;
    uint32_t total = 0;
    if (!standard_main(console, &offset, &size, &total))
        return;
    if (offset == 0 && room < size && standard_main_may_end_at(console, room))
        size = (uint32_t)room;
    if (offset == 0 ? room >= size : game->map->ram_size == total)
        map_add_off_bus(game->map, "wram", REGION_WRITABLE | REGION_RAM | REGION_MAIN,
                        (struct location){EMU_SPACE_RAM, offset, console->swap}, size);
}

/* A large ram of no known size may be a standard layout that has grown since. */
static enum layout layout_by_size(const struct game *game, const struct console *console,
                                  const struct standard_layout *standard)
{
    if (game->map->knows_blocks && game->map->system_size < game->map->ram_size)
        return LAYOUT_PLAIN;
    if (is_among(game->map->ram_size, standard->sizes))
        return LAYOUT_STANDARD;
    if (game->map->ram_size < standard->sizes[0] ||
        plain_fits(game, system_ram_sizes(console), &(uint64_t){0}) > 0)
        return LAYOUT_PLAIN;
    return LAYOUT_UNCLEAR;
}

/* Genesis Plus GX reports a save up to its last byte in use, so of any size. A round one that no
 * chip has is more likely a part of some other machine's RAM. */
static bool may_be_save(uint64_t size)
{
    return size <= 64 * K && (size % (4 * K) != 0 || (size & (size - 1)) == 0);
}

bool ram_regions_fit_guest(const struct game *game, const struct console *console)
{
    /* The cores that run Game Boy games beside another console's all have a map. */
    if (console_is(console, "game_boy"))
        return false;
    uint64_t main = console_region(console, "wram")->size;
    if (game->map->knows_blocks)
        return game->map->system_size >= main && may_be_save(game->map->system_size - main);
    return game->map->ram_size >= main && may_be_save(game->map->ram_size - main);
}

/* Before its first frame, that core reports 64 KiB of save RAM, so that a Master System's ram is as
 * large as a Mega Drive's with a save. But it ends in blank bytes, as no Mega Drive's does. */
static bool is_early_master_system(struct game *game, bool *early, struct emu_error *err)
{
    struct look looks[] = {look_at(EMU_SPACE_RAM, 64 * K - LOOK_LIMIT, LOOK_LIMIT),
                           look_at(EMU_SPACE_RAM, 72 * K - LOOK_LIMIT, LOOK_LIMIT)};
    if (game->map->knows_blocks || game->map->ram_size != 72 * K)
        return true;
    if (!looks_take(game, looks, G_N_ELEMENTS(looks), err))
        return false;
    *early = look_is_all(&looks[0], 0xff) && look_is_all(&looks[1], 0xff);
    return true;
}

static bool add_by_layout(struct game *game, const struct console *console,
                          const struct standard_layout *standard, struct emu_error *err)
{
    enum layout layout = layout_by_size(game, console, standard);
    if (layout == LAYOUT_STANDARD && console_is(console, "game_boy") &&
        game->map->ram_size == 64 * K && !settle_game_boy(game, &layout, err))
        return false;
    if (layout == LAYOUT_STANDARD && console_is(console, "game_boy_advance") &&
        game->map->ram_size == 288 * K && !settle_game_boy_advance(game, &layout, err))
        return false;
    if (layout != LAYOUT_PLAIN)
        return layout != LAYOUT_STANDARD || add_standard(game, console, err);
    add_plain_main(game, console);
    return !map_main_ram(game->map) || add_plain_rest(game, console, err);
}

bool ram_regions_add(struct game *game, const struct console *console, struct emu_error *err)
{
    if (!console->regions) {
        add_main_only(game, console);
        return true;
    }
    const struct standard_layout *standard = standard_layout_of(console);
    if (standard) {
        /* mGBA puts only save RAM here. It has a map, where its main RAM would have been found. */
        bool may_lack_main = game->map->has_bus && !console_is(console, "nes");
        return may_lack_main || add_by_layout(game, console, standard, err);
    }
    bool other = false;
    if (console_is(console, "mega_drive") && !is_early_master_system(game, &other, err))
        return false;
    if (!other)
        add_plain_main(game, console);
    return true;
}

bool ram_regions_complete(struct game *game, struct emu_error *err)
{
    struct memory_map *map = game->map;
    const struct region *main = map_main_ram(map);
    const struct standard_layout *standard = standard_layout_of(map->console);
    if (main->start.space == EMU_SPACE_RAM && (standard || main->start.address > 0))
        return true;
    if (!standard)
        return blocks_add_after_main(game, err);
    /* A NES's map has only the bank of cartridge RAM that is switched in. */
    uint64_t save_at = map->system_size;
    if (map->knows_blocks || (console_is(map->console, "nes") &&
                              plain_fits(game, system_ram_sizes(map->console), &save_at) == 1))
        blocks_add(map, save_at);
    return true;
}
