/* Having RetroArch save, and telling its file from those that others write meanwhile. */
#pragma once

#include "backends/retroarch/states/state_action.h"

/* In place of a slot: a save that is made only to see where it goes, or to come back to. */
#define RA_SLOT_TRIAL (EMU_SLOT_CURRENT - 1)

/* Saves to wherever RetroArch points, or to `slot` where the release can name one, and fills in
 * `action`. A paused game runs frames for that only if it must. Only a save to EMU_SLOT_CURRENT
 * moves an automatic index on. */
WAITS bool ra_saving_save(struct ra_state_action *action, int slot, struct emu_error *err);

/* Presses the save key of a paused game alone, which runs no frame, and tells whether it saved.
 * Unless that is `hoped_for`, the wait for it is long enough to be sure. */
WAITS bool ra_saving_try_alone(struct ra_state_action *action, bool hoped_for, bool *heard,
                               struct emu_error *err);

/* Advances a paused game by two frames, the first with the save key, and tells whether it saved. */
WAITS bool ra_saving_try_in_frames(struct ra_state_action *action, bool *heard,
                                   struct emu_error *err);
