#include "features/labels/layouts.h"

#include <string.h>

#define K 1024U

/* `size` bytes from `start` show the region from `offset`; a NULL region is the bus. */
struct window {
    const char *console;
    enum label_space space;
    uint32_t start, size;
    const char *region;
    uint32_t offset;
};

/* A console with no row for a space has its main RAM there, and nothing else that all cores agree
 * on. The Game Boy Advance's cheats are in mGBA's order. */
static const struct window windows[] = {
    {"game_boy", LABEL_ACHIEVEMENTS, 0xa000, 8 * K, "sram", 0},
    {"game_boy", LABEL_ACHIEVEMENTS, 0, 64 * K, NULL, 0},
    {"game_boy", LABEL_ACHIEVEMENTS, 0x10000, 24 * K, "wramx", 0},
    {"game_boy", LABEL_ACHIEVEMENTS, 0x16000, 120 * K, "sram", 8 * K},
    {"nes", LABEL_ACHIEVEMENTS, 0, 64 * K, NULL, 0},
    {"game_boy_advance", LABEL_ACHIEVEMENTS, 0, 32 * K, "iwram", 0},
    {"game_boy_advance", LABEL_ACHIEVEMENTS, 0x8000, 256 * K, "ewram", 0},
    {"game_boy_advance", LABEL_ACHIEVEMENTS, 0x48000, 64 * K, "sram", 0},
    {"game_boy_advance", LABEL_CHEATS, 0, 32 * K, "iwram", 0},
    {"game_boy_advance", LABEL_CHEATS, 0x8000, 256 * K, "ewram", 0},
};

static bool is_console(const struct game *game, const char *id)
{
    return game->console && strcmp(game->console->id, id) == 0;
}

static bool applies(const struct window *window, const struct game *game, enum label_space space)
{
    return window->space == space && is_console(game, window->console);
}

/* Without a map, a Game Boy Advance core can only have given RetroArch its EWRAM for cheats. */
static bool has_windows(const struct game *game, enum label_space space)
{
    for (size_t i = 0; i < G_N_ELEMENTS(windows); i++) {
        if (applies(&windows[i], game, space))
            return space != LABEL_CHEATS || game->has_map;
    }
    return false;
}

static const struct region *main_ram(const struct game *game)
{
    for (unsigned i = 0; game->console && i < game->regions->len; i++) {
        if (game_region_at(game, i)->flags & REGION_MAIN)
            return game_region_at(game, i);
    }
    return NULL;
}

bool layout_find(const struct game *game, enum label_space space, uint32_t address,
                 struct spot *spot)
{
    if (has_windows(game, space)) {
        for (const struct window *window = windows; window < windows + G_N_ELEMENTS(windows);
             window++) {
            *spot = (struct spot){window->region, address - window->start + window->offset};
            if (applies(window, game, space) && address - window->start < window->size)
                return true;
        }
        return false;
    }
    const struct region *main = main_ram(game);
    uint32_t start = 0;
    if (!main)
        return false;
    if (space == LABEL_ACHIEVEMENTS && !game->console->regions &&
        !console_standard_main(game->console, &start, &(uint32_t){0}, &(uint32_t){0}))
        return false;
    *spot = (struct spot){main->name, address - start};
    return address >= start && spot->offset < main->size;
}

bool layout_cheat_start(const struct game *game, const struct region *region, uint32_t *start)
{
    *start = 0;
    if (!has_windows(game, LABEL_CHEATS))
        return region == main_ram(game);
    for (size_t i = 0; i < G_N_ELEMENTS(windows); i++) {
        *start = windows[i].start;
        if (applies(&windows[i], game, LABEL_CHEATS) &&
            strcmp(windows[i].region, region->name) == 0)
            return true;
    }
    return false;
}

/* Offsets count through all of a memory's banks; whether the region has them is judged later. */
static bool find_on_game_boy(uint32_t bank, uint32_t address, struct spot *spot)
{
    if (address < 0x4000)
        *spot = (struct spot){"rom", address};
    else if (address < 0x8000) /* bank 0 is that of a ROM with no banks */
        *spot = (struct spot){"rom", MAX(bank, 1) * 16 * K + address - 0x4000};
    else if (address < 0xa000)
        *spot = (struct spot){"vram", bank * 8 * K + address - 0x8000};
    else if (address < 0xc000)
        *spot = (struct spot){"sram", bank * 8 * K + address - 0xa000};
    else if (address < 0xd000)
        *spot = (struct spot){"wram", address - 0xc000};
    else if (address < 0xe000)
        *spot = (struct spot){"wram", MAX(bank, 1) * 4 * K + address - 0xd000};
    else
        *spot = (struct spot){NULL, address};
    return address >= 0x4000 || bank == 0;
}

/* The low half of the banks that show the system area is taken for RAM only in the first one. In
 * others it is as likely a HiROM's own numbering of its ROM. */
static bool find_on_super_nes(uint32_t bank, uint32_t address, struct spot *spot)
{
    bool system_area = bank % 0x80 < 0x40 && address < 0x8000;
    *spot = (struct spot){NULL, system_area ? address : bank << 16 | address};
    return bank <= 0xff && (!system_area || bank % 0x80 == 0);
}

bool layout_find_banked(const struct game *game, uint32_t bank, uint32_t address, struct spot *spot)
{
    if (is_console(game, "game_boy"))
        return find_on_game_boy(bank, address, spot);
    if (is_console(game, "super_nes"))
        return find_on_super_nes(bank, address, spot);
    *spot = (struct spot){NULL, address};
    if (!game->console)
        return bank == 0;

    /* Elsewhere only RAM is sure to be where the linker put it. */
    uint32_t real = console_unmirror(game->console, address);
    for (const struct region_spec *spec = game->console->regions; spec && spec->name; spec++) {
        if (spec->flags & REGION_RAM && real - spec->bus < spec->size)
            return spec->flags & REGION_MAIN || bank == 0;
    }
    return false;
}
