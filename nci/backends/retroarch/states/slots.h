/* RetroArch's selected slot, which it does not tell and the player can move. */
#pragma once

#include "backends/retroarch/input/sequencer.h"
#include "backends/retroarch/states/places.h"

/* Whether the save key selects the next slot before it saves. */
bool ra_slots_advance_on_save(struct retroarch *ra);

/* Our best knowledge: the slot of a state that the player has saved since we last knew, else what
 * we noted, else the starting slot in retroarch.cfg. `places` may be NULL. */
int ra_slots_believed(struct retroarch *ra, const struct ra_places *places,
                      const struct emu_status *status);

/* Moves the selection from `*slot` to `goal`; `with_frames`, two for each slot, where a paused game
 * needs them. On failure `*slot` tells how far it came. */
WAITS bool ra_slots_move(struct ra_sequencer *sequencer, int *slot, int goal, bool with_frames,
                         struct emu_error *err);

/* Fails unless there is a slot `by` further than `slot`. */
bool ra_slots_check_shift(int slot, int by, struct emu_error *err);
