/* A run on its way to the player, and how far it came on the way back. */
#pragma once

#include "backends/libretro/channel.h"
#include "model/frame_loop.h"

/* A run as the player has it, with all that it points to. */
struct lr_run {
    struct run run;
    struct run_input *inputs;
    GPtrArray *conditions; /* the last is the run's `stop`, if it has one */
};

void lr_put_run(GByteArray *out, const struct run *run);

/* `got` needs lr_run_clear even after a failure. */
bool lr_get_run(struct lr_reader *reader, struct lr_run *got, struct emu_error *err);
void lr_run_clear(struct lr_run *run);

/* Its place, and what its `stop` remembers: all that it takes to go on after a look. */
void lr_put_run_outcome(GByteArray *out, const struct run *run);
void lr_get_run_outcome(struct lr_reader *reader, struct run *run);
