#include "model/screens.h"

#include <string.h>

/* The emulator's messages have edges of their own, so not all need fit. */
#define LEAST_FIT 0.2

/* A console's usual size comes first, for a picture that does not tell. A console that is not here
 * may have any of them. */
static const struct screen {
    const char *console;
    unsigned width, height;
} screens[] = {
    {"game_boy", 160, 144},
    {"game_boy", 256, 224}, /* with the Super Game Boy's border */
    {"game_boy_advance", 240, 160},
    {"nes", 256, 224},
    {"nes", 256, 240},
    {"nes", 240, 224},
    {"super_nes", 256, 224},
    {"super_nes", 256, 239},
    {"super_nes", 512, 224},
    {"super_nes", 512, 448},
    {"mega_drive", 320, 224},
    {"mega_drive", 256, 224},
    {"mega_drive", 320, 240},
    {"master_system", 256, 192},
    {"master_system", 160, 144}, /* the Game Gear */
};

static bool is_of(const struct screen *screen, const struct console *console)
{
    return console && g_str_equal(screen->console, console->id);
}

static const struct screen *usual_screen(const struct console *console)
{
    for (size_t i = 0; i < G_N_ELEMENTS(screens); i++) {
        if (is_of(&screens[i], console))
            return &screens[i];
    }
    return NULL;
}

bool screen_surely_holds(const struct console *console, unsigned x, unsigned y)
{
    for (size_t i = 0; i < G_N_ELEMENTS(screens); i++) {
        if (is_of(&screens[i], console) && (x >= screens[i].width || y >= screens[i].height))
            return false;
    }
    return usual_screen(console) || (x == 0 && y == 0);
}

/* For each column and each row, how many of its pixels differ from those of the one before. */
static void count_edges(const struct image *image, unsigned *columns, unsigned *rows)
{
    for (unsigned y = 1; y < image->height; y++) {
        for (unsigned x = 1; x < image->width; x++) {
            const uint8_t *pixel = image->rgb + image_offset(image, x, y);
            columns[x] += memcmp(pixel, image->rgb + image_offset(image, x - 1, y), 3) != 0;
            rows[y] += memcmp(pixel, image->rgb + image_offset(image, x, y - 1), 3) != 0;
        }
    }
}

/* How well `length` lines of edges suit a stretch from `original` lines: 1 if all are where one of
 * those begins, and about 0 if they fall at random. */
static double fit(const unsigned *edges, unsigned length, unsigned original)
{
    if (length <= original)
        return length == original;
    double all = 0;
    double suited = 0;
    for (unsigned at = 1; at < length; at++) {
        all += edges[at];
        if ((2 * at + 1) * original / (2 * length) != (2 * at - 1) * original / (2 * length))
            suited += edges[at];
    }
    double chance = (double)original / length;
    return all == 0 ? 0 : (suited / all - chance) / (1 - chance);
}

struct image *screen_from_window(const struct console *console, const struct image *window)
{
    g_autofree unsigned *columns = g_new0(unsigned, window->width);
    g_autofree unsigned *rows = g_new0(unsigned, window->height);
    count_edges(window, columns, rows);

    const struct screen *usual = usual_screen(console);
    const struct screen *best = usual;
    double best_fit = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(screens); i++) {
        const struct screen *screen = &screens[i];
        if (usual && !is_of(screen, console))
            continue;
        double across = fit(columns, window->width, screen->width);
        double down = fit(rows, window->height, screen->height);
        if (MIN(across, down) >= LEAST_FIT && across + down > best_fit) {
            best = screen;
            best_fit = across + down;
        }
    }
    return best ? image_resample(window, best->width, best->height) : NULL;
}
