/* The sizes of the consoles' screens, and finding one in a picture that was stretched. */
#pragma once

#include "model/consoles.h"
#include "model/image.h"

/* Whether every screen that `console` is known to have holds that pixel. `console` may be NULL. */
bool screen_surely_holds(const struct console *console, unsigned x, unsigned y);

/* `window` shows a game's screen, stretched. This gives that screen at its own size, which is told
 * by where the pixels' edges lie, or else is the console's usual one. NULL if neither is known. */
struct image *screen_from_window(const struct console *console, const struct image *window);
