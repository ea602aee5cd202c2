/* Pausing, stepping and resetting. See emulator/control.h for what each promises. */
#pragma once

#include "backends/retroarch/states/states.h"

WAITS bool ra_pause(void *backend, bool paused, bool *was_paused, struct emu_error *err);
WAITS bool ra_step(void *backend, uint32_t frames, uint32_t *stepped, struct emu_error *err);
WAITS bool ra_reset(void *backend, struct emu_error *err);

/* Runs `action` on the paused game, and resumes it afterwards if it was playing. */
WAITS bool ra_while_paused(struct retroarch *ra, ra_paused_action *action, int number,
                           struct emu_error *err);
