/* What a status means. No I/O, so the back ends use it too. */
#pragma once

#include "emulator/types.h"

const char *emu_state_name(enum emu_state state);

/* Fails, with the cause, unless `status` shows a loaded game. */
bool emu_require_game(const struct emu_status *status, struct emu_error *err);

/* Fails with EMU_NO_GAME unless what is meant for `wanted` may be done in `current`. */
bool emu_require_generation(uint64_t wanted, uint64_t current, struct emu_error *err);

/* Whether both show the same ROM, in whichever generation. */
bool emu_same_game(const struct emu_status *a, const struct emu_status *b);
