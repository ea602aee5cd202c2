/* Acting on BizHawk. backend.h states what each of these is. */
#pragma once

#include "backends/bizhawk/batch.h"
#include "backends/bizhawk/bizhawk.h"

bool bz_pause(void *backend, bool paused, bool *was_paused, struct emu_error *err);
bool bz_step(void *backend, uint32_t frames, uint32_t *stepped, struct emu_error *err);
bool bz_reset(void *backend, struct emu_error *err);
bool bz_save(void *backend, int slot, struct emu_error *err);
bool bz_load(void *backend, int slot, struct emu_error *err);
bool bz_select_slot(void *backend, int slot, bool relative, struct emu_error *err);
bool bz_screenshot(void *backend, GBytes **png, struct emu_error *err);
bool bz_message(void *backend, const char *line, struct emu_error *err);
bool bz_hold(void *backend, int player, uint16_t buttons, struct emu_error *err);
bool bz_held(void *backend, int player, uint16_t *buttons, struct emu_error *err);
bool bz_check_buttons(void *backend, int player, uint16_t buttons, struct emu_error *err);
bool bz_run_batch(void *backend, struct bz_batch *batch, struct emu_error *err);
