/* One frame's exchange for the standing list, where the back end does not do it by itself. */
#pragma once

#include "features/game/memory.h"

/* With `writes`, first writes the frozen ones of `bindings`; then reads what is watched, and what
 * the next writes depend on. `flags` are those of memory_access. */
WAITS bool sample_take(struct game *game, const GPtrArray *bindings, bool writes, unsigned flags,
                       struct emu_error *err);
