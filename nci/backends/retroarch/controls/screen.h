/* Screenshots, by way of RetroArch's screenshot folder. */
#pragma once

#include "backends/retroarch/retroarch.h"

/* As emu_screenshot. */
WAITS bool ra_screen_capture(void *backend, GBytes **png, struct emu_error *err);

/* As emu_picture and emu_check_picture. */
WAITS bool ra_screen_picture(void *backend, struct emu_picture *picture, struct emu_error *err);
WAITS bool ra_screen_check(void *backend, struct emu_error *err);
