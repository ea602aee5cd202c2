/* Evidence that a paused game really ran a frame.
 *
 * With its menu open or its window in the background, RetroArch reports a pause like any other and
 * ignores frame advances. It has no frame counter to tell by. */
#pragma once

#include "backends/retroarch/input/sequencer.h"

struct witness {
    GArray *spans;
    uint8_t *before, *after;
    size_t size;
};

/* Picks memory that a running game nearly always changes.
 * Needs witness_clear even after a failure. */
bool witness_init(struct witness *witness, struct retroarch *ra, struct emu_error *err);
void witness_clear(struct witness *witness);

/* The transfer to make before the frame. */
struct emu_transfer witness_before(struct witness *witness);

/* Called after the press; returns once the frame shows in memory. Fails if nothing suggests that
 * RetroArch is listening; `what` completes "did not". */
bool witness_confirm(struct witness *witness, struct sequencer *sequencer, const char *what,
                     struct emu_error *err);

/* Sets `*moving` if a game that is said to be playing changes its memory within a few frames. */
bool witness_motion(struct sequencer *sequencer, bool *moving, struct emu_error *err);

/* Runs no frame of the paused game. Fails if the menu seems to be open, which can be told only
 * where RetroArch's process is seen. */
bool witness_no_menu(struct sequencer *sequencer, const char *what, struct emu_error *err);
