#include "features/labels/layouts.h"

#include "model/standard_layout.h"

#include <string.h>

#define K 1024U

static bool is_console(const struct game *game, const char *id)
{
    return game->map->console && strcmp(game->map->console->id, id) == 0;
}

/* Main RAM, and where the standard layout has it. Of a console without a table of regions,
 * BizHawk's main memory may be another one. */
static const struct region *main_in_layout(const struct game *game, uint32_t *start)
{
    const struct region *main = game->map->console ? map_main_ram(game->map) : NULL;
    uint32_t size = 0;
    *start = 0;
    if (!main || game->map->console->regions)
        return main;
    bool known = standard_main(game->map->console, start, &size, &(uint32_t){0});
    return known && size == main->size ? main : NULL;
}

bool layout_find_achievement(const struct game *game, uint32_t address, struct spot *spot)
{
    const struct standard_layout *layout = standard_layout_of(game->map->console);
    if (layout) {
        const struct standard_window *window = standard_window_at(layout, address);
        if (window)
            *spot = (struct spot){window->region, address - window->start + window->offset};
        return window != NULL;
    }
    uint32_t start = 0;
    const struct region *main = main_in_layout(game, &start);
    if (!main)
        return false;
    *spot = (struct spot){main->name, address - start};
    return address >= start && spot->offset < main->size;
}

/* A Game Boy Advance core with a map may put IWRAM first, or not, and cannot be asked. Where the
 * standard layout has something before main RAM, the core's system RAM may have it too. */
const struct region *layout_cheat_ram(const struct game *game)
{
    uint32_t start = 0;
    const struct region *main = main_in_layout(game, &start);
    return start > 0 || (is_console(game, "game_boy_advance") && game->map->has_bus) ? NULL : main;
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
    if (address > 0xffff)
        return false;
    if (is_console(game, "game_boy"))
        return find_on_game_boy(bank, address, spot);
    if (is_console(game, "super_nes"))
        return find_on_super_nes(bank, address, spot);
    *spot = (struct spot){NULL, address};
    if (!game->map->console)
        return bank == 0;

    /* A NES's tiles are linked at the picture chip's addresses, which overlap RAM and its mirrors.
     */
    if (is_console(game, "nes") && address < 0x2000)
        return bank == 0 && address < 2 * K;

    /* Elsewhere only RAM is sure to be where the linker put it. */
    uint32_t real = console_unmirror(game->map->console, address);
    for (const struct region_spec *spec = game->map->console->regions; spec && spec->name; spec++) {
        if (spec->flags & REGION_RAM && real - spec->bus < spec->size)
            return spec->flags & REGION_MAIN || bank == 0;
    }
    return false;
}
