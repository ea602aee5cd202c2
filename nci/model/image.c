#include "model/image.h"

#include <png.h>
#include <string.h>

struct image *image_new(unsigned width, unsigned height)
{
    struct image *image = g_malloc0(sizeof *image + (size_t)width * height * 3);
    image->width = width;
    image->height = height;
    return image;
}

struct image *image_enlarge(const struct image *image, struct rectangle part, unsigned scale)
{
    struct image *large = image_new(part.width * scale, part.height * scale);
    size_t row_size = image_offset(large, 0, 1);
    for (unsigned y = 0; y < part.height; y++) {
        uint8_t *row = large->rgb + image_offset(large, 0, y * scale);
        const uint8_t *source = image->rgb + image_offset(image, part.x, part.y + y);
        for (size_t x = 0; x < large->width; x++)
            memcpy(row + x * 3, source + x / scale * 3, 3);
        for (size_t copy = 1; copy < scale; copy++)
            memcpy(row + copy * row_size, row, row_size);
    }
    return large;
}

struct image *image_resample(const struct image *image, unsigned width, unsigned height)
{
    struct image *result = image_new(width, height);
    for (unsigned y = 0; y < height; y++) {
        unsigned from_y = (2 * y + 1) * image->height / (2 * height);
        for (unsigned x = 0; x < width; x++) {
            unsigned from_x = (2 * x + 1) * image->width / (2 * width);
            memcpy(result->rgb + image_offset(result, x, y),
                   image->rgb + image_offset(image, from_x, from_y), 3);
        }
    }
    return result;
}

GBytes *image_to_png(const struct image *image, struct emu_error *err)
{
    png_image file = {
        .version = PNG_IMAGE_VERSION,
        .width = image->width,
        .height = image->height,
        .format = PNG_FORMAT_RGB,
        .flags = PNG_IMAGE_FLAG_FAST,
    };
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(file);
    g_autofree void *png = g_malloc(size);
    if (!png_image_write_to_memory(&file, png, &size, 0, image->rgb, 0, NULL)) {
        emu_fail(err, EMU_IO, "cannot make a PNG of the picture: %s", file.message);
        return NULL;
    }
    return g_bytes_new(png, size);
}

static struct image *fail_unreadable(const png_image *file, struct emu_error *err)
{
    emu_fail(err, EMU_IO, "the emulator's picture is not a whole PNG: %s", file->message);
    return NULL;
}

struct image *image_from_png(GBytes *png, struct emu_error *err)
{
    png_image file = {.version = PNG_IMAGE_VERSION};
    if (!png_image_begin_read_from_memory(&file, g_bytes_get_data(png, NULL),
                                          g_bytes_get_size(png)))
        return fail_unreadable(&file, err);
    if (file.width > IMAGE_SIDE_LIMIT || file.height > IMAGE_SIDE_LIMIT) {
        emu_fail(err, EMU_TOO_BIG, "the emulator's picture is %ux%u; the most is %d a side",
                 file.width, file.height, IMAGE_SIDE_LIMIT);
        png_image_free(&file);
        return NULL;
    }
    file.format = PNG_FORMAT_RGB;
    g_autofree struct image *image = image_new(file.width, file.height);
    if (!png_image_finish_read(&file, NULL, image->rgb, 0, NULL))
        return fail_unreadable(&file, err);
    return g_steal_pointer(&image);
}
