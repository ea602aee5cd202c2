/* A client's run: the frame loop, at the core's own speed. */
#pragma once

#include "backends/libretro/host/stage.h"

/* Called before each frame. False, with the cause, ends the run. */
typedef bool run_between_fn(void *data, struct emu_error *err);

/* Queues the reply. Is done with the body of `request` before `between` is first called. */
void run_serve(struct stage *stage, struct peer *peer, struct lr_message *request,
               run_between_fn *between, void *data);
