#include "backends/common/raw_picture.h"

#include "model/image.h"

#include <string.h>

/* The high bits repeat in the low ones, so that full brightness is 255. */
static inline uint8_t widen(unsigned value, unsigned bits)
{
    value &= (1U << bits) - 1;
    return (uint8_t)(value << (8 - bits) | value >> (2 * bits - 8));
}

static inline void convert_16(const uint8_t *row, size_t width, unsigned green_bits, uint8_t *rgb)
{
    for (size_t x = 0; x < width; x++) {
        uint16_t pixel = 0;
        memcpy(&pixel, row + x * sizeof pixel, sizeof pixel);
        *rgb++ = widen((unsigned)pixel >> (5 + green_bits), 5);
        *rgb++ = widen((unsigned)pixel >> 5, green_bits);
        *rgb++ = widen(pixel, 5);
    }
}

static void convert_32(const uint8_t *row, size_t width, uint8_t *rgb)
{
    for (size_t x = 0; x < width; x++) {
        uint32_t pixel = 0;
        memcpy(&pixel, row + x * sizeof pixel, sizeof pixel);
        *rgb++ = (uint8_t)(pixel >> 16);
        *rgb++ = (uint8_t)(pixel >> 8);
        *rgb++ = (uint8_t)pixel;
    }
}

void lr_picture_rgb(const struct lr_picture *picture, uint8_t *rgb)
{
    for (size_t y = 0; y < picture->height; y++) {
        const uint8_t *row = (const uint8_t *)picture->pixels + y * picture->pitch;
        uint8_t *out = rgb + y * picture->width * 3;
        if (picture->format == LR_PIXELS_XRGB8888)
            convert_32(row, picture->width, out);
        else if (picture->format == LR_PIXELS_RGB565)
            convert_16(row, picture->width, 6, out);
        else
            convert_16(row, picture->width, 5, out);
    }
}

GBytes *lr_picture_png(const struct lr_picture *picture, struct emu_error *err)
{
    if (picture->width == 0 || picture->height == 0) {
        emu_fail(err, EMU_NOT_FOUND, "the game has drawn no picture yet; run a frame first");
        return NULL;
    }
    g_autofree struct image *image = image_new(picture->width, picture->height);
    lr_picture_rgb(picture, image->rgb);
    return image_to_png(image, err);
}
