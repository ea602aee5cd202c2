#include "features/game/ram_regions.h"

#include "model/standard_layout.h"

#include <string.h>

#define K UINT64_C(1024)
#define GAME_BOY_BANK 16384
#define GAME_BOY_LOGO 0x104
#define GBA_HANDLER 0x7ffc /* in IWRAM */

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

/* Save RAM is named only where its start is certain and it fits its window on the bus unbanked. */
static void add_plain(struct game *game, const struct console *console, const uint64_t *system_ram)
{
    uint64_t save_at = 0;
    uint64_t save_size =
        plain_fits(game, system_ram, &save_at) == 1 ? game->map->ram_size - save_at : 0;
    for (const struct region_spec *spec = console->regions; spec->name; spec++) {
        uint64_t size = spec->least && game->map->ram_size < spec->size ? spec->least : spec->size;
        if (spec->flags & REGION_MAIN && game->map->ram_size >= size)
            add(game, console, spec, 0, size);
        if (spec->flags & REGION_SAVE && save_size > 0 && save_size <= spec->size)
            add(game, console, spec, save_at, save_size);
    }
}

/* Main RAM at the start of the standard layout is there in the plain one too. */
static void add_main_only(struct game *game, const struct console *console)
{
    static const struct region_spec main = {"wram",
                                            .flags = REGION_WRITABLE | REGION_RAM | REGION_MAIN};
    uint32_t offset = 0;
    uint32_t size = 0;
    uint32_t total = 0;
    if (!standard_main(console, &offset, &size, &total) ||
        (offset == 0 ? game->map->ram_size < size : game->map->ram_size != total))
        return;
    add(game, console, &main, offset, size);
    g_array_index(game->map->regions, struct region, 0).on_bus = false;
}

/* A large ram of no known size may be a standard layout that has grown since. */
static enum layout layout_by_size(const struct game *game, const struct console *console,
                                  const struct standard_layout *standard)
{
    if (is_among(game->map->ram_size, standard->sizes))
        return LAYOUT_STANDARD;
    if (game->map->ram_size < standard->sizes[0] ||
        plain_fits(game, system_ram_sizes(console), &(uint64_t){0}) > 0)
        return LAYOUT_PLAIN;
    return LAYOUT_UNCLEAR;
}

bool ram_regions_fit_guest(const struct game *game, const struct console *console)
{
    /* The cores that run Game Boy games beside another console's all have a map. */
    if (strcmp(console->id, "game_boy") == 0)
        return false;
    uint64_t main = console_region(console, "wram")->size;
    return game->map->ram_size == main || is_among(game->map->ram_size - main, save_ram_sizes);
}

bool ram_regions_add(struct game *game, const struct console *console, struct emu_error *err)
{
    if (!console->regions) {
        add_main_only(game, console);
        return true;
    }
    const struct standard_layout *standard = standard_layout_of(console);
    if (!standard) {
        add_plain(game, console, NULL);
        return true;
    }
    /* mGBA puts only save RAM here. It has a map, in which its main RAM would have been found. */
    if (game->map->has_bus && strcmp(console->id, "nes") != 0)
        return true;

    enum layout layout = layout_by_size(game, console, standard);
    if (strcmp(console->id, "game_boy") == 0 && game->map->ram_size == 64 * K &&
        !settle_game_boy(game, &layout, err))
        return false;
    if (strcmp(console->id, "game_boy_advance") == 0 && game->map->ram_size == 288 * K &&
        !settle_game_boy_advance(game, &layout, err))
        return false;
    if (layout == LAYOUT_PLAIN)
        add_plain(game, console, system_ram_sizes(console));
    return layout != LAYOUT_STANDARD || add_standard(game, console, err);
}
