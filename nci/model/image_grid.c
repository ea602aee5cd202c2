/* Lines over a picture, and their coordinates beside it. */
#include "model/image.h"

#include <stdio.h>
#include <string.h>

/* A digit is GLYPH_WIDTH by GLYPH_HEIGHT dots, each of DOT by DOT pixels. */
#define GLYPH_WIDTH 3U
#define GLYPH_HEIGHT 5U
#define DOT 2U
#define DIGIT_ADVANCE ((GLYPH_WIDTH + 1) * DOT)
#define TICK 3U /* the length of the mark that ties a label to its line */
#define LABEL_HEIGHT (GLYPH_HEIGHT * DOT + 2 * TICK)

/* One octal digit for each row of dots, from the top. */
static const uint16_t glyphs[] = {075557, 026227, 071747, 071717, 055711,
                                  074717, 074757, 071122, 075757, 075717};

/* Few games use this colour, so the lines are not taken for the game's. */
static const uint8_t line_colour[] = {255, 0, 255};

/* One direction of the grid. */
struct axis {
    unsigned start, end; /* in the original's pixels */
    unsigned margin;     /* in the result's */
    unsigned scale;
    unsigned labelled; /* the lines at multiples of this have a label */
};

static void fill_white(struct image *image, struct rectangle area)
{
    for (unsigned y = area.y; y < MIN(area.y + area.height, image->height); y++) {
        for (unsigned x = area.x; x < MIN(area.x + area.width, image->width); x++)
            memset(image->rgb + image_offset(image, x, y), 255, 3);
    }
}

static unsigned label_width(unsigned number)
{
    return (unsigned)snprintf(NULL, 0, "%u", number) * DIGIT_ADVANCE;
}

static void draw_digit(struct image *image, unsigned digit, unsigned x, unsigned y)
{
    const unsigned dots = GLYPH_WIDTH * GLYPH_HEIGHT;
    for (unsigned dot = 0; dot < dots; dot++) {
        struct rectangle area = {x + dot % GLYPH_WIDTH * DOT, y + dot / GLYPH_WIDTH * DOT, DOT,
                                 DOT};
        if (glyphs[digit] >> (dots - 1 - dot) & 1)
            fill_white(image, area);
    }
}

/* Half a number would read as another, so one that does not fit is left out. */
static void draw_number(struct image *image, unsigned number, unsigned x, unsigned y)
{
    unsigned end = x + label_width(number);
    if (end - DOT > image->width || y + GLYPH_HEIGHT * DOT > image->height)
        return;
    for (; end > x; end -= DIGIT_ADVANCE, number /= 10)
        draw_digit(image, number % 10, end - DIGIT_ADVANCE, y);
}

/* The least multiple of `step` that leaves `room` pixels between two labels. */
static unsigned label_step(unsigned step, unsigned scale, unsigned room)
{
    unsigned labelled = step;
    while (labelled * scale < room)
        labelled *= 2;
    return labelled;
}

/* Whether pixel `at` of the result is the first to show a multiple of `step`, and which. */
static bool is_line(const struct axis *axis, unsigned at, unsigned step, unsigned *coordinate)
{
    *coordinate = axis->start + (at - axis->margin) / axis->scale;
    return (at - axis->margin) % axis->scale == 0 && *coordinate % step == 0;
}

static void draw_lines(struct image *image, const struct axis *across, const struct axis *down,
                       unsigned step)
{
    unsigned unused = 0;
    for (unsigned y = down->margin; y < image->height; y++) {
        bool whole_row = is_line(down, y, step, &unused);
        for (unsigned x = across->margin; x < image->width; x++) {
            if (!whole_row && !is_line(across, x, step, &unused))
                continue;
            uint8_t *pixel = image->rgb + image_offset(image, x, y);
            for (size_t i = 0; i < sizeof line_colour; i++)
                pixel[i] = (uint8_t)((pixel[i] + line_colour[i]) / 2);
        }
    }
}

static void draw_labels(struct image *image, const struct axis *across, const struct axis *down)
{
    unsigned coordinate = 0;
    for (unsigned x = across->margin; x < image->width; x++) {
        if (!is_line(across, x, across->labelled, &coordinate))
            continue;
        fill_white(image, (struct rectangle){x, down->margin - TICK, 1, TICK});
        draw_number(image, coordinate, x, 1);
    }
    for (unsigned y = down->margin; y < image->height; y++) {
        if (!is_line(down, y, down->labelled, &coordinate))
            continue;
        fill_white(image, (struct rectangle){across->margin - TICK, y, TICK, 1});
        draw_number(image, coordinate, across->margin - TICK - label_width(coordinate), y);
    }
}

struct image *image_with_grid(const struct image *image, struct rectangle part, unsigned step)
{
    unsigned scale = image->width / part.width;
    struct axis across = {.start = part.x, .end = part.x + part.width, .scale = scale};
    struct axis down = {.start = part.y, .end = part.y + part.height, .scale = scale};
    across.margin = label_width(down.end - 1) + TICK + 1;
    across.labelled = label_step(step, scale, label_width(across.end - 1) + 2 * TICK);
    down.margin = LABEL_HEIGHT;
    down.labelled = label_step(step, scale, LABEL_HEIGHT);

    struct image *framed = image_new(across.margin + image->width, down.margin + image->height);
    for (unsigned y = 0; y < image->height; y++)
        memcpy(framed->rgb + image_offset(framed, across.margin, down.margin + y),
               image->rgb + image_offset(image, 0, y), image_offset(image, 0, 1));
    draw_lines(framed, &across, &down, step);
    draw_labels(framed, &across, &down);
    return framed;
}
