/* Evidence that RetroArch's menu is closed, which runs no frame. The first pad also works the menu,
 * where its presses could restart or close the game. */
#pragma once

#include "backends/retroarch/input/sequencer.h"

/* Fails if the menu seems to be open. A game that stands still may be paused briefly for this. */
WAITS bool ra_menu_check(struct ra_sequencer *sequencer, struct emu_error *err);
