/* The symbol file that a toolchain leaves beside its ROM. */
#pragma once

#include "features/game/running.h"

/* Imports the one beside `rom`, the running game's file; having none is no failure. Call it only
 * straight after a load: later, the file may be of a build that does not run yet. */
WAITS bool labels_import_beside(struct session *session, const struct game *game, const char *rom,
                                struct emu_error *err);
