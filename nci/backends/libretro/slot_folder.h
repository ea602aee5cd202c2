/* Where a game's slots are. They belong to the ROM's file, so a rebuild finds them, and another
 * game of the same name does not. */
#pragma once

#include "backends/libretro/client.h"

/* The path of each of the player's slots, but for its number; to be freed. A file that is new to us
 * first gets the slots that its very build saved elsewhere, as before it was moved or copied. */
WAITS char *lr_slot_prefix(struct lr *lr, const struct lr_line *player, struct emu_error *err);

/* Whether the file `name` is a slot of `prefix`, and which. As in RetroArch, slot 0 has no number.
 */
bool lr_slot_number(const char *prefix, const char *name, int *slot);
