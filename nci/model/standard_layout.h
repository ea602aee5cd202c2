/* The standard layouts: how RetroAchievements numbers each console's memory. */
#pragma once

#include "model/memory_map.h"

/* `size` bytes from `start` show `region`, or with none the bus, from `offset`. */
struct standard_window {
    uint32_t start, size;
    const char *region;
    uint32_t offset;
};

/* Each list ends with an empty entry. */
struct standard_layout {
    const char *console;
    struct standard_window windows[5]; /* the first that fits is used */
    uint64_t sizes[9];                 /* it ends early where the core lacks the last parts */
    uint32_t joints[9];                /* where parts meet, besides multiples of 2 KiB */
};

/* NULL for a console whose layout is known only by where it has main RAM. */
const struct standard_layout *standard_layout_of(const struct console *console);

/* The window that has `address`, or NULL. */
const struct standard_window *standard_window_at(const struct standard_layout *layout,
                                                 uint32_t address);

/* Where a region starts in the console's layout, if it is there. */
bool standard_offset(const struct console *console, const struct region_spec *region,
                     uint32_t *offset);

/* For a console with no regions of its own: its main RAM in the layout, and that layout's whole
 * size. Needs librcheevos. */
bool standard_main(const struct console *console, uint32_t *offset, uint32_t *size,
                   uint32_t *total);

/* Whether `size` bytes are the first parts of that main RAM, as in a core that lacks an add-on. */
bool standard_main_may_end_at(const struct console *console, uint64_t size);

/* The game's main RAM, and where the layout has it; NULL if that is not known. */
const struct region *standard_main_region(const struct memory_map *map, uint32_t *start);

/* Where the game has an address of its console's layout, for map_locate: in `*region`, or with NULL
 * on the bus. The layout numbers bytes as the core stores them, so `*offset` does too. */
bool standard_find(const struct memory_map *map, uint32_t address, const char **region,
                   uint64_t *offset);

/* Returns, as uint64_t and in no order, the addresses where two parts meet in any console's layout.
 * Multiples of 2 KiB may be missing. */
GArray *standard_joints(void);
