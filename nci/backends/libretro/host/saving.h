/* Saving and loading the core's state, and the cache of states that were loaded lately. */
#pragma once

#include "backends/libretro/protocol.h"

/* With the copies of a state that is on its way, this stays within the 64 MiB that are stated. */
#define SAVING_CACHE_LIMIT ((size_t)56 * 1024 * 1024)

GBytes *saving_save(struct emu_error *err);

/* Fails for a file that is damaged, or is known to be of another core, game or build. */
bool saving_check(GBytes *file, struct emu_error *err);

/* `key` is empty if the state is not to be kept. With a NULL `file`, loads what was kept under it.
 * After a failure the game is as it was. */
bool saving_load(GBytes *file, const char *key, bool any_build, enum lr_loaded *loaded,
                 struct emu_error *err);
