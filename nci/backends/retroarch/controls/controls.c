#include "backends/retroarch/controls/controls.h"

#include "backends/retroarch/controls/frame_check.h"
#include "backends/retroarch/controls/pad.h"
#include "backends/retroarch/input/releases.h"

/* A reset that may have been paused too late is made again. */
#define RESET_TRIES 8

/* The menu can open at any time, but witnessing a frame doubles its cost. */
#define WITNESS_EVERY 30

static bool is_still_paused(const struct sequencer *sequencer, struct emu_error *err)
{
    return sequencer->state == EMU_STATE_PAUSED ||
           emu_fail(err, EMU_BUSY, "the game was resumed in the middle of the action");
}

static bool resume(struct sequencer *sequencer, struct emu_error *err)
{
    task_shield(sequencer->ra->loop);
    bool ok =
        pad_resume(sequencer, err) && sequencer_do(sequencer, STEP_ENSURE, EMU_STATE_PLAYING, err);
    task_unshield(sequencer->ra->loop);
    return ok;
}

bool controls_pause(void *backend, bool paused, bool *was_paused, struct emu_error *err)
{
    struct retroarch *ra = backend;
    struct sequencer sequencer;
    if (!sequencer_begin(&sequencer, ra, NULL, err))
        return false;
    *was_paused = sequencer.state == EMU_STATE_PAUSED;
    return paused ? sequencer_do(&sequencer, STEP_ENSURE, EMU_STATE_PAUSED, err)
                  : resume(&sequencer, err);
}

bool controls_while_paused(struct retroarch *ra, paused_action *action, int number,
                           struct emu_error *err)
{
    struct sequencer sequencer;
    if (!sequencer_begin(&sequencer, ra, NULL, err) ||
        !sequencer_do(&sequencer, STEP_ENSURE, EMU_STATE_PAUSED, err))
        return false;
    bool ok = action(&sequencer, number, err);
    if (sequencer.game.state == EMU_STATE_PAUSED)
        return ok && is_still_paused(&sequencer, err);

    struct emu_error failure;
    bool resumed = resume(&sequencer, &failure);
    if (ok && !resumed)
        return emu_fail(err, failure.code, "done, but the game is left paused: %s", failure.text);
    return ok;
}

static bool look_before(struct sequencer *sequencer, struct witness *witness, struct emu_error *err)
{
    struct emu_transfer before = witness_before(witness);
    return sequencer_look(sequencer, &before, err);
}

static bool advance(struct sequencer *sequencer, struct emu_error *err)
{
    return sequencer_do(sequencer, STEP_PRESS, KEY_ADVANCE, err) && is_still_paused(sequencer, err);
}

static bool confirm(struct sequencer *sequencer, struct witness *witness, const char *what,
                    struct emu_error *err)
{
    task_shield(sequencer->ra->loop);
    bool ok = witness_confirm(witness, sequencer, what, err);
    task_unshield(sequencer->ra->loop);
    return ok;
}

static bool step_witnessed(struct retroarch *ra, struct witness *witness, uint32_t frames,
                           uint32_t *stepped, struct emu_error *err)
{
    struct sequencer sequencer;
    struct emu_transfer before = witness_before(witness);
    if (!sequencer_begin(&sequencer, ra, &before, err))
        return false;
    bool has_before = sequencer.state == EMU_STATE_PAUSED;
    if (!sequencer_do(&sequencer, STEP_ENSURE, EMU_STATE_PAUSED, err))
        return false;

    for (uint32_t sure = 0; *stepped < frames; ++*stepped, has_before = false) {
        bool witnessed = *stepped % WITNESS_EVERY == 0 || *stepped == frames - 1;
        if ((witnessed && !has_before && !look_before(&sequencer, witness, err)) ||
            !advance(&sequencer, err))
            return false;
        const char *what = *stepped == sure ? "run a frame" : "run all of those that follow";
        if (witnessed && !confirm(&sequencer, witness, what, err)) {
            *stepped = sure;
            return false;
        }
        sure = witnessed ? *stepped + 1 : sure;
        task_progress(ra->loop, *stepped + 1, frames);
    }
    return true;
}

bool controls_step(void *backend, uint32_t frames, uint32_t *stepped, struct emu_error *err)
{
    struct retroarch *ra = backend;
    struct witness witness;
    bool ok = witness_init(&witness, ra, err) && step_witnessed(ra, &witness, frames, stepped, err);
    witness_clear(&witness);
    return ok;
}

bool controls_witnessed(struct sequencer *sequencer, const struct step *steps, const char *what,
                        struct emu_error *err)
{
    struct witness witness;
    bool ok = witness_init(&witness, sequencer->ra, err) && look_before(sequencer, &witness, err) &&
              sequencer_run(sequencer, steps, err) && confirm(sequencer, &witness, what, err);
    witness_clear(&witness);
    return ok;
}

/* A reset need not show in memory, so a frame before it shows that hotkeys are being heard. */
static bool reset_paused(struct sequencer *sequencer, int unused, struct emu_error *err)
{
    (void)unused;
    bool ok = controls_witnessed(sequencer, steps_to_advance, "reset", err);
    for (unsigned tries = 0; ok && tries < RESET_TRIES && (tries == 0 || sequencer->late);
         tries++) {
        sequencer->late = false;
        ok = sequencer_run(sequencer, release_of(sequencer->game.version)->reset, err);
    }
    return ok;
}

bool controls_reset(void *backend, struct emu_error *err)
{
    struct retroarch *ra = backend;
    return controls_while_paused(ra, reset_paused, 0, err);
}
