/* Holding buttons without working RetroArch itself, which also listens to the first pad. */
#pragma once

#include "backends/retroarch/retroarch.h"

/* As emu_hold and emu_held. */
WAITS bool ra_pad_hold(void *backend, int player, uint16_t buttons, struct emu_error *err);
WAITS bool ra_pad_held(void *backend, int player, uint16_t *buttons, struct emu_error *err);
