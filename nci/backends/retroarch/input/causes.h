/* Why RetroArch ignores a key, as far as its settings tell. */
#pragma once

#include "backends/retroarch/setup/settings.h"

enum ra_request {
    RA_ASKED_KEY,
    RA_ASKED_PAUSE,
    RA_ASKED_FRAME,
    RA_ASKED_SAVE,
    RA_ASKED_LOAD,
    RA_ASKED_PICTURE, /* which works in the background and in hardcore mode */
};

/* The end of a sentence, with the way out. To be freed. */
char *ra_likely_causes(const struct ra_settings *settings, enum ra_request request, bool paused);

/* Whether a RetroArch that pauses and answers as usual might yet be ignoring frame advances. */
bool ra_may_ignore_frames(const struct ra_settings *settings);
