#include "features/game/blocks.h"
#include "features/game/cartridges.h"
#include "features/game/probe.h"

#define K UINT64_C(1024)
#define WRAM_SIZE (128 * K)
#define HEADER_SIZE 64
#define MODE 0x15
#define RAM_SIZE 0x18
#define LARGEST_RAM_CODE 9

enum {
    LOW_HEADER,
    HIGH_HEADER,
    HIGH_START,
    LOW_SAVE,
    HIGH_SAVE,
    RAM_SAVE,
    LOOKS
};

/* The header's kind of board, or -1 if this is no header. */
static int board_of(const struct look *header)
{
    uint8_t mode = header->bytes[MODE];
    return look_is_whole(header) && (mode & 0xe0) == 0x20 ? mode & 0x0f : -1;
}

/* Homebrew may leave its header blank, but only a HiROM has ROM from the start of bank C0. */
static enum snes_cartridge wiring_of(const struct look *looks)
{
    if (looks[HIGH_START].done == 0)
        return looks[LOW_HEADER].done > 0 ? SNES_LOROM : SNES_UNKNOWN;
    int high = board_of(&looks[HIGH_HEADER]);
    int low = board_of(&looks[LOW_HEADER]);
    if (high == 5)
        return SNES_EXHIROM;
    if (high != 1 && (low == 0 || low == 2 || low == 3))
        return SNES_LOROM;
    return SNES_HIROM;
}

static uint64_t stated_ram(const struct look *header)
{
    uint8_t code = header->bytes[RAM_SIZE];
    return board_of(header) >= 0 && code > 0 && code <= LARGEST_RAM_CODE ? K << code : 0;
}

static void add_save(struct memory_map *map, int space, uint64_t start, uint64_t size)
{
    map_add_off_bus(map, "sram", REGION_WRITABLE | REGION_RAM | REGION_SAVE,
                    (struct location){space, start, 1}, size);
}

/* With a login, newer releases leave save RAM out of ram. The map has it too, but a HiROM's only a
 * window at a time. */
static bool add_mapped_save(struct game *game, struct emu_error *err)
{
    struct memory_map *map = game->map;
    bool low = map->quirks.snes == SNES_LOROM;
    uint64_t start = low ? SNES_LOROM_SAVE : SNES_HIROM_SAVE;
    uint64_t size = map->cartridge.ram_size;
    if (size == 0 || size > (low ? 32 * K : SNES_HIROM_SAVE_WINDOW))
        return true;
    struct look end = look_along(start + size - 1, 2);
    if (!looks_take(game, &end, 1, err))
        return false;
    if (end.done == 1)
        add_save(map, EMU_SPACE_MEM, start, size);
    return true;
}

bool cartridge_super_nes(struct game *game, struct emu_error *err)
{
    struct memory_map *map = game->map;
    struct look looks[LOOKS] = {
        [LOW_HEADER] = look_at(EMU_SPACE_MEM, 0x00ffc0, HEADER_SIZE),
        [HIGH_HEADER] = look_at(EMU_SPACE_MEM, 0xc0ffc0, HEADER_SIZE),
        [HIGH_START] = look_at(EMU_SPACE_MEM, 0xc00000, 1),
        [LOW_SAVE] = look_at(EMU_SPACE_MEM, SNES_LOROM_SAVE, LOOK_LIMIT),
        [HIGH_SAVE] = look_at(EMU_SPACE_MEM, SNES_HIROM_SAVE, LOOK_LIMIT),
        [RAM_SAVE] = look_at(EMU_SPACE_RAM, WRAM_SIZE, LOOK_LIMIT),
    };
    if (!looks_take(game, looks, LOOKS, err))
        return false;
    map->quirks.snes = wiring_of(looks);
    bool low = map->quirks.snes == SNES_LOROM;
    map->cartridge.ram_size = stated_ram(&looks[low ? LOW_HEADER : HIGH_HEADER]);

    /* With a login, older releases fill 128 KiB from banks FE and FF: with save RAM over and over,
     * or with a HiROM's ROM. */
    bool may_be_banks =
        !map->knows_blocks && map->ram_size == 2 * WRAM_SIZE && map->quirks.snes != SNES_UNKNOWN;
    if (!may_be_banks && !blocks_add_after_main(game, err))
        return false;
    if (may_be_banks && looks_agree(&looks[RAM_SAVE], &looks[low ? LOW_SAVE : HIGH_SAVE]) &&
        map->cartridge.ram_size >= WRAM_SIZE)
        add_save(map, EMU_SPACE_RAM, WRAM_SIZE, WRAM_SIZE);
    return map_region(map, "sram", NULL) || add_mapped_save(game, err);
}
