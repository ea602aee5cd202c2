/* Pausing and resetting. See emulator/control.h for what each promises. */
#pragma once

#include "backends/retroarch/controls/ram_sample.h"
#include "backends/retroarch/states/states.h"

WAITS bool ra_pause(void *backend, bool paused, bool *was_paused, struct emu_error *err);
WAITS bool ra_reset(void *backend, struct emu_error *err);

/* Begins an action by pausing. `sample` is then of the paused game, or empty; it needs clearing
 * even after a failure. */
WAITS bool ra_begin_stepping(struct ra_sequencer *sequencer, struct retroarch *ra,
                             struct ra_ram_sample *sample, struct emu_error *err);

/* Runs `action` on the paused game, and resumes it afterwards if it was playing. */
WAITS bool ra_while_paused(struct retroarch *ra, ra_paused_action *action, int number,
                           struct emu_error *err);
