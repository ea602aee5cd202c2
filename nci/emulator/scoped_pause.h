/* Keeps the game on one frame, and other actions away, until scoped_pause_end. */
#pragma once

#include "emulator/emu.h"

struct scoped_pause {
    struct emu *emu;
    bool resume;
};

WAITS bool scoped_pause_begin(struct scoped_pause *pause, struct emu *emu, struct emu_error *err);

/* Resumes a game that was playing, even when interrupted. Returns `ok` unless that fails. */
WAITS bool scoped_pause_end(struct scoped_pause *pause, bool ok, struct emu_error *err);
