/* Pictures in a result, for emu_screenshot and emu_play. */
#pragma once

#include "features/play/view.h"
#include "tool.h"

#define PICTURES_LIMIT 16 /* in one result */

#define PICTURE_ARGS                                                                               \
    {"scale", ARG_INTEGER, "Repeats the game's pixels. Use 3 or 4 to read text and detail",        \
     .min = 1, .max = VIEW_SCALE_LIMIT},                                                           \
        {"crop",   ARG_ARRAY, "[x, y, width, height] in the game's pixels",                        \
         .min = 4, .max = 4,  .items = ITEMS(ARG_INTEGER, .max = IMAGE_SIDE_LIMIT)},               \
    {                                                                                              \
        "grid", ARG_INTEGER_OR_BOOLEAN,                                                            \
            "Lines every N of the game's pixels (true: 16), labelled with their coordinates",      \
            .max = 256                                                                             \
    }

/* The pictures of one call. */
struct pictures {
    struct view_request request;
    size_t bytes; /* so far */
};

/* Whether any of PICTURE_ARGS asks for something. */
bool pictures_are_shaped(const struct call *call);

/* Reads PICTURE_ARGS. */
bool pictures_begin(struct call *call, struct pictures *pictures);

/* Adds the picture to the result, if there is room for it. What the model must know about it goes
 * in `report`, as "picture". Waits. */
bool pictures_add(struct call *call, struct pictures *pictures, cJSON *report);

bool tool_screenshot(struct call *call);
