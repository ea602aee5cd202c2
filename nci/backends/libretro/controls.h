/* Pausing, pads and running frames. These are the slots of the same names. */
#pragma once

#include "emulator/backend.h"

bool lr_pause(void *backend, bool paused, bool *was_paused, struct emu_error *err);
bool lr_step(void *backend, uint32_t frames, uint32_t *stepped, struct emu_error *err);
bool lr_run(void *backend, uint64_t generation, struct run *run, struct emu_error *err);
bool lr_hold(void *backend, int player, uint16_t buttons, struct emu_error *err);
bool lr_held(void *backend, int player, uint16_t *buttons, struct emu_error *err);
bool lr_reset(void *backend, struct emu_error *err);
