/* The speed of the game, where the emulator runs at our command. */
#pragma once

#include "features/game/running.h"

/* `text` is a factor or "max". */
WAITS bool games_set_speed(struct session *session, const char *text, struct emu_error *err);

/* The speed as such a text, to be freed; NULL on failure. */
WAITS char *games_speed(struct session *session, struct emu_error *err);
