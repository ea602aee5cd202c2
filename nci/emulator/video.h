/* The game's picture as pixels, where the emulator gives them. A PNG is in control.h. */
#pragma once

#include "emulator/emu.h"

/* The picture now. Before the first frame it is black. */
WAITS bool emu_pixels(struct emu *emu, struct emu_pixels *pixels, struct emu_error *err);

/* A film has the picture of each frame that runs from now on, also in the games that follow.
 *
 * The game waits for a reader that is slower than it. One that takes nothing for two seconds is no
 * longer waited for, and misses frames until it reads again. */
WAITS struct emu_film *emu_film_open(struct emu *emu, struct emu_error *err);

/* Waits for the next frame, however long. It fails only when interrupted. */
WAITS bool emu_film_next(struct emu *emu, struct emu_film *film, struct emu_pixels *pixels,
                         struct emu_error *err);

/* Whether emu_film_next would return at once. */
bool emu_film_ready(struct emu *emu, const struct emu_film *film);

/* No task may be waiting for it. */
void emu_film_close(struct emu *emu, struct emu_film *film);
