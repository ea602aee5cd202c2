#include "backends/retroarch/controls/controls.h"

#include "backends/retroarch/controls/frame_check.h"
#include "backends/retroarch/input/buttons.h"

/* A reset that may have been paused too late is made again. */
#define RESET_TRIES 20
/* Enough for every kind of evidence. */
#define FRAMES_BEFORE_RESET 4

static bool resume(struct ra_sequencer *sequencer, struct emu_error *err)
{
    task_shield(sequencer->ra->loop);
    bool ok = ra_buttons_resume(sequencer, err) &&
              ra_sequencer_do(sequencer, STEP_ENSURE, EMU_STATE_PLAYING, err);
    task_unshield(sequencer->ra->loop);
    return ok;
}

/* The sample of RAM is taken with the first status, so before any pause. */
static bool begin_paused(struct ra_sequencer *sequencer, struct retroarch *ra,
                         struct ra_ram_sample *sample, struct emu_error *err)
{
    if (!ra_ram_sample_init(sample, ra, false, err))
        return false;
    struct emu_transfer before = ra_ram_sample_before(sample);
    return ra_sequencer_begin(sequencer, ra, &before, err) &&
           ra_sequencer_do(sequencer, STEP_ENSURE, EMU_STATE_PAUSED, err);
}

/* Where the pause key works in the menu too, a game that was seen to move until then spares the
 * next press on the pad its check. */
static bool pause_game(struct ra_sequencer *sequencer, struct retroarch *ra, struct emu_error *err)
{
    g_auto(ra_ram_sample) sample = {0};
    if (!begin_paused(sequencer, ra, &sample, err))
        return false;
    if (sequencer->game.state == EMU_STATE_PAUSED)
        return true;
    bool moved = !ra_release_of(sequencer->game.version)->hears_when_paused;
    if (moved || (ra_ram_sample_compare(&sample, sequencer, &moved, NULL) && moved))
        ra->frames.ran = loop_now();
    return true;
}

bool ra_pause(void *backend, bool paused, bool *was_paused, struct emu_error *err)
{
    struct retroarch *ra = backend;
    struct ra_sequencer sequencer = {0};
    bool ok = paused ? pause_game(&sequencer, ra, err)
                     : ra_sequencer_begin(&sequencer, ra, NULL, err) && resume(&sequencer, err);
    *was_paused = sequencer.game.state == EMU_STATE_PAUSED;
    return ok;
}

bool ra_while_paused(struct retroarch *ra, ra_paused_action *action, int number,
                     struct emu_error *err)
{
    struct ra_sequencer sequencer;
    if (!ra_sequencer_begin(&sequencer, ra, NULL, err) ||
        !ra_sequencer_do(&sequencer, STEP_ENSURE, EMU_STATE_PAUSED, err))
        return false;
    bool ok = action(&sequencer, number, err);
    if (sequencer.game.state == EMU_STATE_PAUSED)
        return ok && ra_sequencer_is_still_paused(&sequencer, err);

    struct emu_error failure;
    bool resumed = resume(&sequencer, &failure);
    if (ok && !resumed)
        return emu_fail(err, failure.code, "done, but the game is left paused: %s", failure.text);
    return ok;
}

bool ra_begin_stepping(struct ra_sequencer *sequencer, struct retroarch *ra,
                       struct ra_ram_sample *sample, struct emu_error *err)
{
    if (!begin_paused(sequencer, ra, sample, err))
        return false;
    if (sequencer->game.state != EMU_STATE_PAUSED)
        ra_ram_sample_clear(sample);
    return true;
}

/* Hardcore mode allows a reset, but no frame advance. That the pause was heard, and that the game
 * moved until then, shows that the reset key will be heard too. */
static bool reset_playing(struct ra_sequencer *sequencer, struct emu_error *err)
{
    if (!resume(sequencer, err))
        return false;
    for (unsigned i = ra_release_of(sequencer->game.version)->reset_presses; i > 0; i--) {
        if (!ra_sequencer_do(sequencer, STEP_PRESS, KEY_RESET, err))
            return false;
    }
    return ra_sequencer_do(sequencer, STEP_WAIT, 1, err);
}

/* A reset need not show in memory, so frames before it show that hotkeys are being heard. */
static bool run_before_reset(struct ra_sequencer *sequencer, uint32_t count, struct emu_error *err)
{
    g_auto(ra_ram_sample) sample = {0};
    struct ra_frames frames = {.count = count, .what = "reset", .sample = &sample};
    return ra_frames_run(sequencer, frames, &(uint32_t){0}, err);
}

static bool reset_paused(struct ra_sequencer *sequencer, int unused, struct emu_error *err)
{
    (void)unused;
    struct emu_error failure;
    bool ok = run_before_reset(sequencer, 1, &failure);
    if (!ok && failure.code == EMU_TIMEOUT && !sequencer->fate_unknown &&
        !sequencer->ra->process.core)
        ok = run_before_reset(sequencer, FRAMES_BEFORE_RESET, &failure);
    if (!ok)
        return emu_fail(err, failure.code, "%s", failure.text);
    for (unsigned tries = 0; tries < RESET_TRIES; tries++) {
        sequencer->late = false;
        if (tries > 0 && !ra_sequencer_run(sequencer, ra_steps_to_advance, err))
            return false;
        if (!ra_sequencer_run(sequencer, ra_release_of(sequencer->game.version)->reset, err))
            return false;
        if (!sequencer->late || sequencer->game.state != EMU_STATE_PAUSED)
            return true;
    }
    return emu_fail(err, EMU_TIMEOUT,
                    "the game is reset, but the machine is too busy to be sure "
                    "that it was paused on its first frame");
}

bool ra_reset(void *backend, struct emu_error *err)
{
    struct retroarch *ra = backend;
    struct ra_sequencer sequencer;
    g_autoptr(ra_settings) settings = ra_settings_now(ra);
    if (!ra_settings_hardcore(settings))
        return ra_while_paused(ra, reset_paused, 0, err);

    int64_t began = loop_now();
    if (!pause_game(&sequencer, ra, err))
        return false;
    if (ra->frames.ran > began)
        return reset_playing(&sequencer, err);
    if (sequencer.game.state == EMU_STATE_PLAYING && !resume(&sequencer, err))
        return false;
    return ra_while_paused(ra, reset_paused, 0, err);
}
