/* Holding buttons without working RetroArch itself, which also listens to the first pad. */
#pragma once

#include "backends/retroarch/input/buttons.h"

/* As emu_hold, emu_held and emu_check_buttons. */
WAITS bool ra_pad_hold(void *backend, int player, uint16_t buttons, struct emu_error *err);
WAITS bool ra_pad_held(void *backend, int player, uint16_t *buttons, struct emu_error *err);
WAITS bool ra_pad_check(void *backend, int player, uint16_t buttons, struct emu_error *err);

/* ra_pad_hold within an action. */
WAITS bool ra_pad_set(struct ra_sequencer *sequencer, int player, uint16_t buttons,
                      enum ra_arrival arrival, struct emu_error *err);
