/* The files that were last loaded into the built-in emulator, so that an agent who comes to it
 * without a game can find the one that it was playing. */
#pragma once

#include "base/loop.h"

#define RECENT_GAMES_LIMIT 5

/* Appends copies of the paths, the latest first. */
bool recent_games_list(GPtrArray *paths, struct emu_error *err);

/* A list that is damaged, or of a newer emufs, is left as it is. */
WAITS bool recent_games_add(struct loop *loop, const char *path, struct emu_error *err);
