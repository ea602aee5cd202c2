#include "features/labels/layouts.h"

#include "model/standard_layout.h"

#include <string.h>

#define K 1024U

static bool is_console(const struct game *game, const char *id)
{
    return console_is(game->map->console, id);
}

/* A Game Boy Advance core with a map may put IWRAM first, or not, and cannot be asked. Where the
 * standard layout has something before main RAM, the core's system RAM may have it too. */
const struct region *layout_cheat_ram(const struct game *game)
{
    uint32_t start = 0;
    const struct region *main = standard_main_region(game->map, &start);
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

/* Without a header to read, a name in either kind of cartridge's window is taken for save RAM. */
static bool find_in_snes_save(const struct memory_map *map, uint32_t bus, struct spot *spot)
{
    const struct region *save = map_region(map, "sram", NULL);
    enum snes_cartridge wiring = map->quirks.snes;
    if (wiring == SNES_UNKNOWN && !map->told)
        wiring = (bus >> 16) % 0x80 < 0x40 ? SNES_HIROM : SNES_LOROM;
    *spot = (struct spot){"sram", 0};
    return save && snes_save_offset(wiring, bus, save->size, &spot->offset);
}

/* The low half of the banks that show the system area is taken for RAM only in the first one. In
 * others it is as likely a HiROM's own numbering of its ROM. */
static bool find_on_super_nes(const struct memory_map *map, uint32_t bank, uint32_t address,
                              struct spot *spot)
{
    if (bank > 0xff)
        return false;
    if (find_in_snes_save(map, bank << 16 | address, spot))
        return true;
    bool system_area = bank % 0x80 < 0x40 && address < 0x8000;
    *spot = (struct spot){NULL, system_area ? address : bank << 16 | address};
    return !system_area || bank % 0x80 == 0;
}

bool layout_find_banked(const struct game *game, uint32_t bank, uint32_t address, struct spot *spot)
{
    if (address > 0xffff)
        return false;
    if (is_console(game, "game_boy"))
        return find_on_game_boy(bank, address, spot);
    if (is_console(game, "super_nes"))
        return find_on_super_nes(game->map, bank, address, spot);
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
