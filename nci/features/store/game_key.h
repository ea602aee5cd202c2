/* Which folder of the store is a game's. docs/formats.md gives the rules. */
#pragma once

#include "features/game/game.h"

/* The folder's name, to be freed. `game` must have a name. */
char *game_key(const struct game *game);

/* Records the console of the game whose folder is `key`, if there is such a folder. That is how the
 * folder is found when a status comes without a checksum. */
void game_key_record(const struct game *game, const char *key);
