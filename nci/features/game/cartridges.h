/* Holding a core's memory map against the cartridge, for the consoles whose maps are known to
 * mislead. Each function corrects and completes the regions that were found in that map. */
#pragma once

#include "features/game/game.h"

/* Comes first. SameBoy's map goes on into its heap, where not even a look is safe, so the header
 * has to say how far to look for each region. */
WAITS bool cartridge_read_game_boy_header(struct game *game, struct emu_error *err);
uint64_t cartridge_room_for(const struct memory_map *map, const struct region_spec *spec);

WAITS bool cartridge_game_boy(struct game *game, struct emu_error *err);
WAITS bool cartridge_game_boy_advance(struct game *game, struct emu_error *err);
WAITS bool cartridge_super_nes(struct game *game, struct emu_error *err);
