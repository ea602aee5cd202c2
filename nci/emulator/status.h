/* What a status means. No I/O, so the back ends use it too. */
#pragma once

#include "emulator/types.h"

const char *emu_state_name(enum emu_state state);

/* Fails, with the cause, unless `status` shows a loaded game. */
bool emu_require_game(const struct emu_status *status, struct emu_error *err);

bool emu_same_game(const struct emu_status *a, const struct emu_status *b);
