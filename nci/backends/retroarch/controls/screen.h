/* Screenshots, by way of RetroArch's screenshot folder. */
#pragma once

#include "backends/retroarch/retroarch.h"

/* The folder, to be freed; NULL, with the reason, if we cannot see it. */
char *screen_folder(struct retroarch *ra, struct emu_error *err);

/* As emu_screenshot. */
bool screen_capture(void *backend, GBytes **png, struct emu_error *err);
