/* RAM as it was before a frame, to see afterwards whether the game has changed any of it. */
#pragma once

#include "backends/retroarch/input/sequencer.h"

struct ra_ram_sample {
    GArray *spans;
    uint8_t *before, *after;
    size_t size;
};

/* Picks stripes that a running game nearly always changes; or `all` of the RAM that can be reached,
 * up to 8 MiB. Needs ra_ram_sample_clear even after a failure. */
WAITS bool ra_ram_sample_init(struct ra_ram_sample *sample, struct retroarch *ra, bool all,
                              struct emu_error *err);
void ra_ram_sample_clear(struct ra_ram_sample *sample);

typedef struct ra_ram_sample ra_ram_sample;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ra_ram_sample, ra_ram_sample_clear)

/* The transfer to make before the frame. */
struct emu_transfer ra_ram_sample_before(struct ra_ram_sample *sample);

/* Does ra_ram_sample_init, and makes that transfer in the next poll. */
WAITS bool ra_ram_sample_take(struct ra_ram_sample *sample, struct ra_sequencer *sequencer,
                              bool all, struct emu_error *err);

/* Looks again in the next poll. A place that has changed is in every sample from now on. */
WAITS bool ra_ram_sample_compare(struct ra_ram_sample *sample, struct ra_sequencer *sequencer,
                                 bool *changed, struct emu_error *err);

/* The same, in one exchange with a user's `read`, which may be NULL. */
WAITS bool ra_ram_sample_compare_reading(struct ra_ram_sample *sample,
                                         struct ra_sequencer *sequencer,
                                         const struct emu_transfer *read, bool *changed,
                                         struct emu_error *err);

/* Makes what the last comparison saw the sample for the next frame. */
void ra_ram_sample_move_on(struct ra_ram_sample *sample);
