/* An action that presses the save key. It writes a slot that cannot be known beforehand, so all of
 * them are backed up for as long as the action takes. */
#pragma once

#include "backends/retroarch/input/sequencer.h"
#include "backends/retroarch/states/rewind.h"
#include "backends/retroarch/states/state_backup.h"

struct ra_state_action {
    struct ra_sequencer *sequencer;
    const struct ra_places *places;
    struct ra_backup backup;
    struct ra_rewind rewind;

    int selected;     /* RetroArch's slot: known after a save, and believed before */
    char *saved;      /* the file that the last save wrote */
    char *state;      /* a copy of what the first save wrote */
    char *thumbnail;  /* a copy of its picture, or NULL */
    bool with_frames; /* the game is paused so that it hears keys only along with a frame advance */
    bool ahead;       /* and has run past `state` */
};

/* Needs ra_state_action_end even after a failure. In between, the task cannot be cancelled. */
WAITS bool ra_state_action_begin(struct ra_state_action *action, struct ra_sequencer *sequencer,
                                 const struct ra_places *places, struct emu_error *err);

/* Returns `ok`, unless the files cannot be put back. */
bool ra_state_action_end(struct ra_state_action *action, bool ok, struct emu_error *err);
