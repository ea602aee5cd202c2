/* Pausing, stepping and resetting. See emulator/control.h for what each promises. */
#pragma once

#include "backends/retroarch/input/sequencer.h"

bool controls_pause(void *backend, bool paused, bool *was_paused, struct emu_error *err);
bool controls_step(void *backend, uint32_t frames, uint32_t *stepped, struct emu_error *err);
bool controls_reset(void *backend, struct emu_error *err);

typedef bool paused_action(struct sequencer *sequencer, int number, struct emu_error *err);

/* Runs `action` on the paused game, and resumes it afterwards if it was playing. Pausing first
 * gives every action one form, and its confirmation shows that hotkeys are being heard. */
bool controls_while_paused(struct retroarch *ra, paused_action *action, int number,
                           struct emu_error *err);

/* Runs steps that advance the paused game, and fails unless it is seen to listen. `what` completes
 * "did not". */
bool controls_witnessed(struct sequencer *sequencer, const struct step *steps, const char *what,
                        struct emu_error *err);
