/* Pressing RetroArch's hotkeys so that each press counts once.
 *
 * A hotkey has no reply, is held for one poll, and counts only if it was up in the poll before. A
 * press is therefore sent once, with a query whose reply proves its arrival, and is followed by a
 * poll without it. */
#pragma once

#include "backends/retroarch/input/causes.h"
#include "backends/retroarch/input/releases.h"
#include "backends/retroarch/retroarch.h"

/* One action, from its first look at the status. Whoever runs one holds the turn. */
struct ra_sequencer {
    struct retroarch *ra;
    struct emu_status game; /* as it began; the action fails if another takes its place */
    enum emu_state state;   /* as last seen */
    int64_t began;
    int64_t heard;     /* when the last poll answered */
    bool fate_unknown; /* a press was sent, and its arrival never proved */
    bool late;         /* a step may have missed the poll that it was meant for */

    bool watched;    /* RetroArch's process can be seen */
    bool sleepless;  /* and was once waited for in vain */
    bool parted;     /* the last exchange is known to be of a later poll than the one before */
    bool hurried;    /* the next exchange is meant for the very next poll */
    uint64_t sleeps; /* RetroArch's, as the last exchange began */
};

/* Fails unless a game is loaded. With `transfer`, that is made in the same exchange. */
WAITS bool ra_sequencer_begin(struct ra_sequencer *sequencer, struct retroarch *ra,
                              struct emu_transfer *transfer, struct emu_error *err);

/* The same for an action that can do without the status: under --no-status the state stays
 * EMU_STATE_UNKNOWN and the game has no name. */
WAITS bool ra_sequencer_begin_blind(struct ra_sequencer *sequencer, struct retroarch *ra,
                                    struct emu_error *err);

/* Runs steps up to STEP_END. Not interrupted half way: cancellation is seen before the first. */
WAITS bool ra_sequencer_run(struct ra_sequencer *sequencer, const struct ra_step *steps,
                            struct emu_error *err);

/* Runs one step. */
WAITS bool ra_sequencer_do(struct ra_sequencer *sequencer, enum ra_step_kind kind, unsigned value,
                           struct emu_error *err);

/* Makes `transfer` in the next poll, and takes the status from it. */
WAITS bool ra_sequencer_look(struct ra_sequencer *sequencer, struct emu_transfer *transfer,
                             struct emu_error *err);

/* The same for a user's `read`, which gets all the checks of emu_transfer. The spans of `along`,
 * which may be NULL, are read in the same exchange. */
WAITS bool ra_sequencer_read(struct ra_sequencer *sequencer, const struct emu_transfer *read,
                             const struct emu_transfer *along, struct emu_error *err);

/* Sends a command that only some releases know; `*known` tells whether this one did. */
WAITS bool ra_sequencer_try_command(struct ra_sequencer *sequencer, enum ra_wire_verb verb,
                                    int number, bool *known, struct emu_error *err);

/* Fails with the likely reasons for which RetroArch ignored a key. `what` completes "did not". */
bool ra_sequencer_ignored(const struct ra_sequencer *sequencer, enum ra_request request,
                          const char *what, struct emu_error *err);

/* Fails unless the game was paused when last seen. */
bool ra_sequencer_is_still_paused(const struct ra_sequencer *sequencer, struct emu_error *err);
