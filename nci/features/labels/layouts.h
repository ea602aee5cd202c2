/* Where other tools' flat address spaces have our regions. No I/O. */
#pragma once

#include "features/game.h"
#include "features/labels/label.h"

/* A place as values write it: an offset in a region, or with no region a bus address. */
struct spot {
    const char *region;
    uint64_t offset;
};

/* Whether `address` of LABEL_CHEATS or LABEL_ACHIEVEMENTS is known to be somewhere. */
bool layout_find(const struct game *game, enum label_space space, uint32_t address,
                 struct spot *spot);

/* The same for a linker's bank and address. */
bool layout_find_banked(const struct game *game, uint32_t bank, uint32_t address,
                        struct spot *spot);

/* The address in LABEL_CHEATS of the region's first byte, if it is there. */
bool layout_cheat_start(const struct game *game, const struct region *region, uint32_t *start);
