/* Choosing the game and its speed, where the emulator runs at our command. */
#pragma once

#include "features/game/running.h"

/* As emu_load_game. Watches and freezes are in place before the first frame can run. */
WAITS bool games_load(struct session *session, const char *path, struct emu_error *err);

/* `text` is a factor or "max". */
WAITS bool games_set_speed(struct session *session, const char *text, struct emu_error *err);

/* The speed as such a text, to be freed; NULL on failure. */
WAITS char *games_speed(struct session *session, struct emu_error *err);
