/* Running the frame loop on the emulator. */
#pragma once

#include "emulator/emu.h"
#include "model/frame_loop.h"

/* Pauses and does `run` under the action lock; its probes are of `generation`. However it ends, the
 * buttons that it held are released. */
WAITS bool emu_run(struct emu *emu, uint64_t generation, struct run *run, struct emu_error *err);
