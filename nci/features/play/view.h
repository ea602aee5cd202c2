/* The game's picture, made readable: cropped, enlarged, and with a grid. */
#pragma once

#include "features/game/running.h"
#include "model/image.h"

#define VIEW_SCALE_LIMIT 8
#define VIEW_SIDE_LIMIT 2048U /* enlarging stops here; a grid's margin comes on top */

/* All in the game's own pixels. */
struct view_request {
    unsigned scale;        /* 0 if none is asked for; lowered to stay within VIEW_SIDE_LIMIT */
    struct rectangle crop; /* cut down to the picture; with no width, all of it */
    unsigned grid;         /* the distance between lines; 0 for none */
};

struct view {
    GBytes *png;
    GString *remarks; /* sentences on how it differs from what was asked for; often empty */
};

void view_clear(struct view *view);

typedef struct view view_t;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(view_t, view_clear)

/* Fails as view_take would, as far as that can be told beforehand. */
WAITS bool view_check(struct session *session, const struct view_request *request,
                      struct emu_error *err);

/* With nothing asked for, the picture is as the emulator wrote it. A crop that lies wholly outside
 * is EMU_RANGE. `view` needs clearing even after a failure. */
WAITS bool view_take(struct session *session, const struct view_request *request, struct view *view,
                     struct emu_error *err);
