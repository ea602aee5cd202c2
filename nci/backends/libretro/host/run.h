/* A client's run: the frame loop, at the core's own speed. */
#pragma once

#include "backends/libretro/host/stage.h"

/* Called before each frame. False, with the cause, ends the run. */
typedef bool run_between_fn(void *data, struct emu_error *err);

/* Is done with `request` before `between` is first called. The outcome goes on the board. */
bool run_serve(struct stage *stage, struct peer *peer, struct lr_reader *request,
               run_between_fn *between, void *data, struct emu_error *err);
