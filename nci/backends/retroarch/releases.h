/* How RetroArch's releases differ. Every sequence here starts, and ends, paused. */
#pragma once

#include "backends/retroarch/sequencer.h"

struct release {
    unsigned major, minor; /* the first that behaves so, of those measured */
    const struct step *save, *load, *reset;
    bool save_runs_a_frame;
    bool thumbnails; /* by default, a picture is written beside each state */
};

const struct release *release_of(const char *version);
