/* A frame takes two polls, and shows in the third. That one brings the caller's values, the
 * evidence that the frame ran, and the sample that the next frame is compared with. */
#include "backends/retroarch/controls/stepper.h"

#include "backends/retroarch/controls/controls.h"
#include "backends/retroarch/controls/frame_check.h"
#include "backends/retroarch/controls/pad.h"
#include "backends/retroarch/map.h"

struct stepper {
    struct ra_sequencer sequencer;
    struct ra_ram_sample sample;
};

static void on_end(void *data)
{
    struct stepper *stepper = data;
    ra_ram_sample_clear(&stepper->sample);
    g_free(stepper);
}

static void *on_begin(void *backend, struct emu_error *err)
{
    struct stepper *stepper = g_new0(struct stepper, 1);
    if (ra_begin_stepping(&stepper->sequencer, backend, &stepper->sample, err))
        return stepper;
    on_end(stepper);
    return NULL;
}

static bool on_hold(void *data, int player, uint16_t buttons, struct emu_error *err)
{
    struct stepper *stepper = data;
    /* Start can take a load, which need not put back every byte of the sample. */
    if (buttons & RA_BUTTON_START)
        ra_ram_sample_clear(&stepper->sample);
    stepper->sequencer.began = loop_now();
    return ra_sequencer_is_still_paused(&stepper->sequencer, err) &&
           ra_pad_set(&stepper->sequencer, player, buttons, RA_BY_NEXT_FRAME, err);
}

static bool on_step(void *data, uint32_t count, uint32_t *stepped, struct emu_transfer *then,
                    struct emu_error *err)
{
    struct stepper *stepper = data;
    struct retroarch *ra = stepper->sequencer.ra;
    bool apart = then && ra_blind_is_touched(&ra->blind, then);
    struct ra_frames frames = {count, "run a frame", &stepper->sample, apart ? NULL : then};
    return ra_sequencer_is_still_paused(&stepper->sequencer, err) &&
           ra_frames_run(&stepper->sequencer, frames, stepped, err) &&
           (!apart || ra_map_transfer(ra, then, err));
}

const struct backend_stepper ra_stepper = {on_begin, on_hold, on_step, on_end};

bool ra_step(void *backend, uint32_t frames, uint32_t *stepped, struct emu_error *err)
{
    void *stepper = on_begin(backend, err);
    if (!stepper)
        return false;
    bool ok = on_step(stepper, frames, stepped, NULL, err);
    on_end(stepper);
    return ok;
}
