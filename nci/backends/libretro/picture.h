/* Converting a frame. Only the child program links these functions, for they bring libpng. */
#pragma once

#include "backends/common/raw_picture.h"
#include "base/error.h"

/* Fills `rgb` with width * height * 3 bytes, in the colours of RetroArch's screenshots. */
void lr_picture_rgb(const struct lr_picture *picture, uint8_t *rgb);

GBytes *lr_picture_png(const struct lr_picture *picture, struct emu_error *err);
