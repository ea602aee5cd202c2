/* Which folder of the store is a game's. docs/formats.md gives the rules. */
#pragma once

#include "features/game/game.h"

/* The folder's name, to be freed. `game` must have a name. */
char *game_key(const struct game *game);

/* Records the console of the game whose folder is `key`, and that it is in use now, if there is
 * such a folder. That is how the next build finds it, and a status that comes without a checksum.
 */
void game_key_record(const struct game *game, const char *key);

/* The last used of the folders that are recorded with this game's name, console and kind of
 * checksum, to be freed; NULL if there is none. Also for the worker. */
char *game_key_of_last_build(const struct game *game);
