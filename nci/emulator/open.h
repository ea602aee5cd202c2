/* Connecting the API to a back end. */
#pragma once

#include "emulator/emu.h"

/* Sends nothing, and needs no emulator to be running. `options` must outlive the result. */
struct emu *emu_open(struct loop *loop, const struct emu_options *options, struct emu_error *err);

/* Called from a task, after all other use has ended: releases the buttons that we hold. */
WAITS void emu_close(struct emu *emu);
