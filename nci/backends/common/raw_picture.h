/* A frame as a libretro core drew it. */
#pragma once

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

#define LR_PICTURE_SIDE_LIMIT 4096

/* The numbers are libretro's, and are stored in states. */
enum lr_pixel_format {
    LR_PIXELS_0RGB1555 = 0,
    LR_PIXELS_XRGB8888 = 1,
    LR_PIXELS_RGB565 = 2,
};

struct lr_picture {
    enum lr_pixel_format format;
    uint32_t width, height; /* both 0 if nothing has been drawn */
    size_t pitch;           /* bytes from one row to the next */
    const void *pixels;     /* not owned */
};

static inline size_t lr_pixel_size(enum lr_pixel_format format)
{
    return format == LR_PIXELS_XRGB8888 ? 4 : 2;
}

/* Fills `rgb` with width * height * 3 bytes, in the colours of RetroArch's screenshots. */
void lr_picture_rgb(const struct lr_picture *picture, uint8_t *rgb);

GBytes *lr_picture_png(const struct lr_picture *picture, struct emu_error *err);
