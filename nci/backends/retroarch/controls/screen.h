/* Screenshots, by way of RetroArch's screenshot folder. */
#pragma once

#include "backends/retroarch/retroarch.h"

/* As emu_screenshot. */
WAITS bool ra_screen_capture(void *backend, GBytes **png, struct emu_error *err);
