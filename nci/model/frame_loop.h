/* The one frame loop: hold buttons, run a frame, look at values, and see whether to stop.
 *
 * It runs on a machine of a few functions, so that the library and an emulator's own process can
 * both have it. It returns at each look, and can go on from there, also in another process. */
#pragma once

#include "model/condition.h"

#define RUN_PADS 4
#define RUN_DEPTH_LIMIT 16 /* of groups */

enum run_kind {
    RUN_HOLD,  /* `buttons`, for `frames` */
    RUN_UNTIL, /* the same, until its condition is met */
    RUN_LOOK,
    RUN_GROUP, /* the inputs up to its RUN_GROUP_END are repeated */
    RUN_GROUP_END,
};

struct run_input {
    enum run_kind kind;
    uint32_t frames;
    uint32_t condition; /* its index in the run's */
    uint32_t rounds;    /* of the group that this ends */
    uint16_t buttons[RUN_PADS];
};

enum run_end {
    RUN_FINISHED,
    RUN_STOPPED, /* by `stop` or `trace` */
    RUN_EXPIRED, /* an input's condition was not met in its frames */
    RUN_OUT_OF_TIME,
    RUN_AT_LOOK,
};

struct run_group {
    uint32_t first; /* its first input */
    uint32_t round; /* from 0 */
    uint64_t done;  /* frames and looks of the run before this round */
};

/* How far a run has come. All zeros is its start. */
struct run_place {
    enum run_end end;
    bool began;      /* it got past its first look, so buttons may be down */
    uint32_t frames; /* that have surely run */
    uint32_t looks;
    uint32_t input, input_frames; /* the input under way, and its share of `frames` */
    unsigned depth;
    struct run_group groups[RUN_DEPTH_LIMIT];
};

struct run {
    const struct run_input *inputs;
    size_t input_count;
    unsigned pads;    /* a bit for each pad that the inputs set; the others stay as they are */
    uint32_t length;  /* the most frames that they can take */
    bool looks;       /* else RUN_LOOK does nothing */
    int64_t deadline; /* on the monotonic clock, or 0 */

    /* These may be NULL. The last two are used before the first frame and after each. */
    const GPtrArray *conditions;
    struct condition *stop;
    bool (*trace)(struct run *run, struct emu_error *err); /* may set the end to RUN_STOPPED */
    void *data;

    struct condition_senses senses;
    struct run_place at;
};

/* A paused game. */
struct machine {
    void *data;
    bool (*hold)(void *data, int player, uint16_t buttons, struct emu_error *err);

    /* Runs `frames`, which may be none, and then reads `probes`, which may be NULL. It adds the
     * frames that have surely run to `*ran`, also if it fails. */
    bool (*advance)(void *data, uint32_t frames, const GPtrArray *probes, uint32_t *ran,
                    struct emu_error *err);
};

/* Goes on from `run->at` to its next `end`. Leaves the last input's buttons down. */
bool frame_loop(struct run *run, const struct machine *machine, struct emu_error *err);
