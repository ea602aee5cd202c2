/* A picture as pixels, and what makes it easier to read. No I/O. */
#pragma once

#include "base/error.h"

#include <stdint.h>

#define IMAGE_SIDE_LIMIT 8192

struct image {
    unsigned width, height;
    uint8_t rgb[]; /* three bytes a pixel, rows from the top */
};

struct rectangle {
    unsigned x, y, width, height;
};

/* Black. Images are freed with g_free. */
struct image *image_new(unsigned width, unsigned height);

static inline size_t image_offset(const struct image *image, unsigned x, unsigned y)
{
    return ((size_t)y * image->width + x) * 3;
}

/* The `part` of `image`, which must hold it, with each pixel repeated `scale` times both ways. */
struct image *image_enlarge(const struct image *image, struct rectangle part, unsigned scale);

/* Takes each new pixel from the middle of the area that it stands for. */
struct image *image_resample(const struct image *image, unsigned width, unsigned height);

/* `image` is what image_enlarge made of `part`. This adds a faint line at each multiple of `step`
 * of the original's pixels, and a margin above and to the left with those coordinates. */
struct image *image_with_grid(const struct image *image, struct rectangle part, unsigned step);

GBytes *image_to_png(const struct image *image, struct emu_error *err);

/* Fails with EMU_IO if it is no whole PNG, and with EMU_TOO_BIG past IMAGE_SIDE_LIMIT. */
struct image *image_from_png(GBytes *png, struct emu_error *err);
