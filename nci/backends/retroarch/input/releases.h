/* How RetroArch's releases differ. Every sequence here starts, and ends, paused. */
#pragma once

#include "backends/retroarch/input/sequencer.h"

/* The same on every release. A save and a load each run two frames. */
extern const struct step steps_to_advance[], steps_to_save[], steps_to_load[];

struct release {
    unsigned major, minor;    /* the first that behaves so, of those measured */
    const struct step *reset; /* follows a plain frame; ends on the first frame of the game */
    bool thumbnails;          /* by default, a picture is written beside each state */
    bool slot_per_game;       /* a game does not start on retroarch.cfg's state_slot */
    bool start_resumes;       /* Start on the first network pad resumes a paused game */
};

const struct release *release_of(const char *version);
