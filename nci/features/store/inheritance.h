/* What a new build of a game starts with: copies of the last build's notes and types, and its
 * variables. Those that rest on a label are in use at once, and the others wait (previous.h). */
#pragma once

#include "features/game/running.h"

/* For each game that starts: records its use, and gives a new build its folder. A failure must not
 * keep anyone from the game's memory, so it is left in session->names_warning. */
WAITS void inheritance_meet(struct session *session, const struct game *game);
