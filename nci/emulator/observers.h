/* Looking at every frame that this process steps or plays.
 *
 * This is for a back end that does not run the frame loop itself. One that does has the standing
 * list, which sees every frame, and never calls an observer. */
#pragma once

#include "emulator/emu.h"

struct emu_observer {
    uint64_t generation; /* it is left out of runs in any other */

    /* Before each look: appends a reference to each binding that it wants read. They are read in
     * the exchange that ends the frame, so no other task may use them. Does not wait. */
    void (*list)(struct emu_observer *observer, GPtrArray *bindings);

    /* They have been read: once before a run's first frame, with `ran` false, and after each frame.
     * `frame` is the emulator's count, or else emu_frames_observed. The game stands still, and this
     * may wait to read more. */
    void (*seen)(struct emu_observer *observer, uint64_t frame, bool ran);
};

/* It counts from the next step or script on. Neither waits. */
void emu_observe(struct emu *emu, struct emu_observer *observer);
void emu_unobserve(struct emu *emu, struct emu_observer *observer);

/* The frames that observers have been shown so far. */
uint64_t emu_frames_observed(const struct emu *emu);

/* Goes up as each observed run begins and ends, so it is odd during one. */
uint64_t emu_observed_runs(const struct emu *emu);
