/* RetroArch's selected slot, which it does not tell and the player can move. */
#pragma once

#include "backends/retroarch/input/sequencer.h"

/* Sets `*folder`, to be freed, to where RetroArch keeps states; to NULL if we cannot see that. */
bool slots_folder(struct retroarch *ra, char **folder, struct emu_error *err);

/* Whether the save key selects the next slot before it saves. */
bool slots_advance_on_save(struct retroarch *ra);

/* Our best knowledge: the slot of a state that the player has saved since we last knew, else what
 * we noted, else the starting slot in retroarch.cfg. `folder` may be NULL. */
int slots_believed(struct retroarch *ra, const char *folder, const struct emu_status *status);

/* Moves the selection from `*slot` to `goal`, which runs two frames for each slot. On failure
 * `*slot` tells how far it came. */
bool slots_move(struct sequencer *sequencer, int *slot, int goal, struct emu_error *err);

/* As emu_slots. */
bool slots_describe(void *backend, const struct emu_status *status, struct emu_slots *slots,
                    struct emu_error *err);
