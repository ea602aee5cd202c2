/* Choosing the game and its speed, on an emulator that runs at our command. On any other, all but
 * the first two fail with EMU_UNSUPPORTED. */
#pragma once

#include "emulator/emu.h"

bool emu_loads_games(const struct emu *emu);

/* Called once, before serving: loads or joins the game that the options name, if any. `*loaded` is
 * false unless it was started for this call. */
WAITS bool emu_start(struct emu *emu, bool *loaded, struct emu_error *err);

/* Starts the file at the absolute `path`, or with NULL the last one again: from power-on, paused
 * at frame 0, with no button held. After a failure the game that ran before goes on. */
WAITS bool emu_load_game(struct emu *emu, const char *path, struct emu_error *err);

/* Leaves no game. With none, it does nothing. */
WAITS bool emu_close_game(struct emu *emu, struct emu_error *err);

/* The file that runs, or whose core has crashed; empty if there is none. It is to be freed. */
WAITS bool emu_game_path(struct emu *emu, char **path, struct emu_error *err);

/* A factor from EMU_SPEED_LOWEST to EMU_SPEED_HIGHEST, or EMU_SPEED_MAX. It outlasts the game. */
WAITS bool emu_speed(struct emu *emu, double *speed, struct emu_error *err);
WAITS bool emu_set_speed(struct emu *emu, double speed, struct emu_error *err);
