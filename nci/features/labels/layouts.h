/* Where other tools' flat address spaces have our regions. No I/O. */
#pragma once

#include "features/game/game.h"

/* A place as values write it: an offset in a region, or with no region a bus address. */
struct spot {
    const char *region;
    uint64_t offset;
};

/* Whether a linker's bank and address are known to be somewhere. */
bool layout_find_banked(const struct game *game, uint32_t bank, uint32_t address,
                        struct spot *spot);

/* The region with which the addresses of RetroArch's cheats start in every core, or NULL. What
 * follows it differs between cores. */
const struct region *layout_cheat_ram(const struct game *game);

#define LAYOUT_NO_CHEAT_RAM "outside the RAM that all cores number alike for cheats"
