/* Stepping: once, or again and again within one action, with presses and reads in between. */
#pragma once

#include "emulator/backend.h"

/* As the slot `step`. */
WAITS bool ra_step(void *backend, uint32_t frames, uint32_t *stepped, struct emu_error *err);

extern const struct backend_stepper ra_stepper;
