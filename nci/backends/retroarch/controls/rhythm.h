/* Telling a pause from the menu by the times of RetroArch's polls. A pause sleeps 10 ms between
 * them, and the menu runs at the display's rate. */
#pragma once

#include "backends/retroarch/retroarch.h"

WAITS bool ra_rhythm_is_of_pause(struct retroarch *ra);
