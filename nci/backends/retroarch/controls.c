#include "backends/retroarch/controls.h"

#include "backends/retroarch/releases.h"
#include "backends/retroarch/witness.h"

bool controls_pause(void *backend, bool paused, bool *was_paused, struct emu_error *err)
{
    struct retroarch *ra = backend;
    struct sequencer sequencer;
    if (!sequencer_begin(&sequencer, ra, NULL, err))
        return false;
    *was_paused = sequencer.state == EMU_STATE_PAUSED;
    return sequencer_do(&sequencer, STEP_ENSURE, paused ? EMU_STATE_PAUSED : EMU_STATE_PLAYING,
                        err);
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
        return ok;

    struct emu_error failure;
    task_shield(ra->loop);
    bool resumed = sequencer_do(&sequencer, STEP_ENSURE, EMU_STATE_PLAYING, &failure);
    task_unshield(ra->loop);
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
    return sequencer_do(sequencer, STEP_PRESS, KEY_ADVANCE, err) &&
           (sequencer->state == EMU_STATE_PAUSED ||
            emu_fail(err, EMU_BUSY, "someone else resumed the game"));
}

/* The first frame is witnessed so as to fail early, and the last in case the menu opened since. */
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

    for (; *stepped < frames; ++*stepped, has_before = false) {
        bool witnessed = *stepped == 0 || *stepped == frames - 1;
        if ((witnessed && !has_before && !look_before(&sequencer, witness, err)) ||
            !advance(&sequencer, err))
            return false;
        task_shield(ra->loop);
        bool ok = !witnessed || witness_confirm(witness, &sequencer, "run a frame", err);
        task_unshield(ra->loop);
        if (!ok)
            return false;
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

static bool reset_paused(struct sequencer *sequencer, int unused, struct emu_error *err)
{
    (void)unused;
    struct witness witness;
    bool ok = witness_init(&witness, sequencer->ra, err) && look_before(sequencer, &witness, err) &&
              task_may_continue(sequencer->ra->loop, err);
    task_shield(sequencer->ra->loop);
    ok = ok && sequencer_run(sequencer, release_of(sequencer->game.version)->reset, err) &&
         witness_confirm(&witness, sequencer, "reset", err);
    task_unshield(sequencer->ra->loop);
    witness_clear(&witness);
    return ok;
}

bool controls_reset(void *backend, struct emu_error *err)
{
    struct retroarch *ra = backend;
    return controls_while_paused(ra, reset_paused, 0, err);
}
