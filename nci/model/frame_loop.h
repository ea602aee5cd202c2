/* The one frame loop: hold buttons, run a frame, look at values, and see whether to stop.
 *
 * It runs on a machine of three functions, so that the library and an emulator's own process can
 * both have it. */
#pragma once

#include "model/condition.h"

#define RUN_NO_PLAYER (-1) /* the pads stay as they are */

struct run_input {
    uint16_t buttons;
    uint32_t frames;
};

struct run {
    const struct run_input *inputs;
    size_t input_count;
    int player; /* from 0 */

    /* These three may be NULL. They are used in this order, before the first frame and after each.
     */
    const GPtrArray *probes; /* bindings to read; those of `stop` are among them */
    struct condition *stop;
    bool (*trace)(struct run *run, struct emu_error *err); /* may set `stopped` */
    void *data;

    uint32_t frames; /* out: how many have surely run */
    bool stopped;    /* out */
    bool began;      /* out: it got past its first look, so buttons may be down */
};

/* A paused game. */
struct machine {
    void *data;
    bool (*hold)(void *data, int player, uint16_t buttons, struct emu_error *err);
    bool (*step)(void *data, uint32_t frames, struct emu_error *err);
    exchange_fn *exchange;
};

/* The frames of all its inputs. */
uint32_t run_length(const struct run *run);

/* Leaves the last input's buttons down. `hold` is called only if the run has a player, and
 * `exchange` only if it has probes. */
bool frame_loop(struct run *run, const struct machine *machine, struct emu_error *err);
