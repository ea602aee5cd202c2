#include "features/play/y4m.h"

#include <inttypes.h>

#define RATE_DIVISOR 1000000

static void begin(struct y4m *stream, const struct emu_pixels *pixels, GString *out)
{
    *stream = (struct y4m){pixels->width, pixels->height};
    g_string_append_printf(out, "YUV4MPEG2 W%u H%u F%.0f:%d Ip A1:1 C444 XCOLORRANGE=LIMITED\n",
                           stream->width, stream->height, pixels->rate * RATE_DIVISOR,
                           RATE_DIVISOR);
}

/* One component, from its weights in 65,536ths. */
static uint8_t mix(const uint8_t *rgb, int red, int green, int blue, int base)
{
    return (uint8_t)((red * rgb[0] + green * rgb[1] + blue * rgb[2] + base * 65536 + 32768) >> 16);
}

static void convert(const struct y4m *stream, const struct emu_pixels *pixels, uint8_t *planes)
{
    const uint8_t *source = g_bytes_get_data(pixels->rgb, NULL);
    size_t area = (size_t)stream->width * stream->height;
    bool scaled = pixels->width != stream->width;
    for (size_t y = 0; y < stream->height; y++) {
        const uint8_t *row = source + y * pixels->height / stream->height * pixels->width * 3;
        for (size_t x = 0; x < stream->width; x++, planes++) {
            const uint8_t *rgb = row + (scaled ? x * pixels->width / stream->width : x) * 3;
            planes[0] = mix(rgb, 16829, 33039, 6416, 16);
            planes[area] = mix(rgb, -9714, -19070, 28784, 128);
            planes[2 * area] = mix(rgb, 28784, -24103, -4681, 128);
        }
    }
}

void y4m_append(struct y4m *stream, const struct emu_pixels *pixels, GString *out)
{
    if (stream->width == 0)
        begin(stream, pixels, out);
    g_string_append(out, "FRAME");
    if (pixels->missed > 0)
        g_string_append_printf(out, " XMISSED=%" PRIu64, pixels->missed);
    g_string_append_c(out, '\n');

    size_t start = out->len;
    g_string_set_size(out, start + (size_t)stream->width * stream->height * 3);
    convert(stream, pixels, (uint8_t *)out->str + start);
}
