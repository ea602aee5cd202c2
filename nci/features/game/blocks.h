/* Regions for all of a plain ram: the core's system RAM, and then its save RAM. */
#pragma once

#include "features/game/game.h"

/* Names what the map lacks of the two blocks, which meet at `system_size`. */
void blocks_add(struct memory_map *map, uint64_t system_size);

/* For a console whose two layouts both start with main RAM: names all that follows it. */
WAITS bool blocks_add_after_main(struct game *game, struct emu_error *err);

/* Makes ram from `start` on the region `extra`, for RAM of which nothing tells what it is. */
WAITS bool blocks_add_extra(struct game *game, uint64_t start, struct emu_error *err);
