/* The way in to the features: sets them all up for one emulator, and ends them. */
#pragma once

#include "features/game/running.h"

/* As emu_open. Also fails, as a usage error, for an unknown --system. */
struct session *session_open(struct loop *loop, const struct emu_options *options,
                             struct emu_error *err);

/* Called from a task, after every watch is closed: ends the freezes, then as emu_close. */
WAITS void session_close(struct session *session);
