/* Starting a game on an emulator that runs at our command, with all that follows from it: the last
 * build's names, the symbol file beside the ROM, and the watches and freezes. */
#pragma once

#include "features/game/running.h"

/* As emu_start and emu_load_game. Watches and freezes are in place before the first frame can run.
 * Why the game lacks names that it should have is left in session->names_warning. */
WAITS bool loading_start(struct session *session, struct emu_error *err);
WAITS bool loading_load(struct session *session, const char *path, struct emu_error *err);
