/* Regions by way of the CHEEVOS space, for cores whose memory map lacks them.
 *
 * That space is plain (system RAM, then save RAM) or, for a player logged in to RetroAchievements,
 * the console's standard layout. RetroArch does not say which; its size nearly always does. */
#pragma once

#include "features/game/game.h"

/* Whether ram can be taken for `console`'s where the status names another console. */
bool ram_regions_fit_guest(const struct game *game, const struct console *console);

/* Adds those regions of `console` that are certain and that the game does not have yet. */
WAITS bool ram_regions_add(struct game *game, const struct console *console, struct emu_error *err);

/* Once the console is confirmed: names the RAM that ram shows and no region has yet. */
WAITS bool ram_regions_complete(struct game *game, struct emu_error *err);
