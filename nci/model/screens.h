/* The sizes of the consoles' screens, and finding one in a picture that was stretched. */
#pragma once

#include "model/consoles.h"
#include "model/image.h"

/* Whether every screen that `console` is known to have holds that pixel. `console` may be NULL. */
bool screen_surely_holds(const struct console *console, unsigned x, unsigned y);

/* The game's own pixels in `window`, where it shows one of the console's screens with each pixel
 * repeated. NULL if it does not, as with a shader or smoothing. */
struct image *screen_from_window(const struct console *console, const struct image *window);
