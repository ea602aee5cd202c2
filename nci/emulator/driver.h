/* The frame loop's machine for a back end that does not run the loop itself. For run.c. */
#pragma once

#include "emulator/emu.h"
#include "model/frame_loop.h"

/* Pauses, and goes on with `run` to its next end. The caller holds the action lock. */
WAITS bool emu_drive(struct emu *emu, uint64_t generation, struct run *run, struct emu_error *err);
