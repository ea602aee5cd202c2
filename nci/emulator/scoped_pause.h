/* Keeps the game on one frame, and other actions away, until stillness_end. */
#pragma once

#include "emulator/emu.h"

struct stillness {
    struct emu *emu;
    bool resume;
};

bool stillness_begin(struct stillness *stillness, struct emu *emu, struct emu_error *err);

/* Resumes a game that was playing, even when interrupted. Returns `ok` unless that fails. */
bool stillness_end(struct stillness *stillness, bool ok, struct emu_error *err);
