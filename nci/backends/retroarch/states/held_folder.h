/* The hidden .emufs-held-* folders in which emufs 0.1.0 kept a game's states during a save. One is
 * left behind where that was killed together with its guardian. */
#pragma once

#include "backends/retroarch/states/places.h"

bool ra_held_folder_exists(const struct ra_places *places);

/* Moves the states back to their slots. It can be stopped anywhere and run again. */
WAITS bool ra_held_folder_recover(struct loop *loop, const struct ra_places *places,
                                  struct emu_error *err);
