/* States as bytes. */
#pragma once

#include "backends/libretro/client.h"
#include "emulator/backend.h"

extern const struct backend_state_bytes lr_state_bytes;

/* With a NULL `state`, loads what the player has kept under `key`, if it has. */
WAITS bool lr_load_state(struct lr *lr, GBytes *state, const char *key, bool any_build,
                         enum lr_loaded *loaded, struct emu_error *err);
