/* The symbol files that were imported unasked. Every build gets one, which can take megabytes, and
 * loading that build imports it again, so only those of the last few builds are kept. */
#pragma once

#include "features/game/running.h"

#define RECENT_IMPORTS_LIMIT 16

/* Lists the game's label file `name`, and removes the oldest of its other builds' if too many are
 * listed. One that the user has replaced is the user's, and stays. */
WAITS bool recent_imports_add(struct session *session, const struct game *game, const char *name,
                              struct emu_error *err);
