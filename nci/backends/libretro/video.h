/* The picture, and films of it. */
#pragma once

#include "backends/libretro/client.h"
#include "emulator/backend.h"

extern const struct backend_video lr_video;

bool lr_screenshot(void *backend, GBytes **png, struct emu_error *err);
bool lr_take_picture(void *backend, struct emu_picture *picture, struct emu_error *err);

void lr_films_take_frame(struct lr *lr, struct lr_reader *frame);

/* Has the films go on in a new game; and has their readers look for one. */
void lr_films_resume(struct lr *lr, struct lr_line *player);
void lr_films_wake(struct lr *lr);
