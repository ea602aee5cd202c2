/* Advancing a paused game, with evidence that its frames really ran.
 *
 * With its menu open, its window in the background or hardcore mode on, RetroArch reports a pause
 * like any other and ignores frame advances. It has no frame counter to tell by. The evidence is,
 * cheapest first:
 *
 * 1. a change in a sample of RAM;
 * 2. the kernel's word that the core's code has run;
 * 3. the rhythm of a pause, where the settings leave only the menu as a cause;
 * 4. a change anywhere in RAM;
 * 5. a trial save, made within two of the frames that were asked for. Nothing is ever loaded. */
#pragma once

#include "backends/retroarch/controls/ram_sample.h"

struct ra_frames {
    uint32_t count;
    const char *what; /* completes "did not" */
    /* Of the paused game as it stands, or empty. The run leaves it so again, which spares the next
     * one a poll. */
    struct ra_ram_sample *sample;
    const struct emu_transfer *then; /* a user's read that shows the last frame; may be NULL */
};

/* Runs exactly those frames. `*done` counts those that are known to have run. */
WAITS bool ra_frames_run(struct ra_sequencer *sequencer, struct ra_frames frames, uint32_t *done,
                         struct emu_error *err);

/* Runs `steps`, which advance the paused game, and fails unless it is seen to listen. */
WAITS bool ra_frames_check_steps(struct ra_sequencer *sequencer, const struct ra_step *steps,
                                 const char *what, struct emu_error *err);

/* Whether a development build says that its menu is open. Its "no" proves nothing. */
WAITS bool ra_frames_menu_is_reported(struct retroarch *ra);
