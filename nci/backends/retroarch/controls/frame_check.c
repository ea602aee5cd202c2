#include "backends/retroarch/controls/frame_check.h"

#include "backends/retroarch/controls/rhythm.h"
#include "backends/retroarch/input/stale_mark.h"
#include "backends/retroarch/states/saving.h"

/* The menu can open at any time, but checking a frame doubles its cost. */
#define CHECK_EVERY 30
#define TRIAL_FRAMES 2
#define IDLE_POLLS 1

enum core_use {
    CORE_UNKNOWN,
    CORE_IDLE,
    CORE_RAN,
};

/* One check of some frames. */
struct check {
    struct ra_sequencer *sequencer;
    struct ra_ram_sample *sample;
    bool all;                        /* the sample is of all RAM */
    const struct emu_transfer *then; /* is read along with the sample; may be NULL */
    bool doubt;                      /* the settings give other causes than the menu */
    bool has_window;
    bool watched_core; /* the kernel's note of the core's use was cleared before them */
    struct ra_core_pages before;
};

bool ra_frames_menu_is_reported(struct retroarch *ra)
{
    g_autofree char *menu = NULL;
    return ra_setting(ra, "menu_active", &menu, NULL) && g_str_equal(menu, "true");
}

/* Takes `sample` anew if it is empty or will not do. */
static bool check_begin(struct check *check, struct ra_sequencer *sequencer,
                        struct ra_ram_sample *sample, struct emu_error *err)
{
    struct retroarch *ra = sequencer->ra;
    g_autoptr(ra_settings) settings = ra_settings_now(ra);
    *check = (struct check){.sequencer = sequencer,
                            .sample = sample,
                            .doubt = ra_may_ignore_frames(settings),
                            .has_window = ra_settings_has_window(settings)};
    check->all = ra->frames.needs != RA_NEEDS_SAMPLE ||
                 (check->doubt && !sequencer->watched && !ra->frames.moving);
    if (check->all)
        ra_ram_sample_clear(sample);
    if (!sample->spans && !ra_ram_sample_take(sample, sequencer, check->all, err))
        return false;
    if (!ra->frames.moving)
        ra_process_core_pages(&ra->process, &check->before);
    /* A game with no window that shows each frame plainly needs no more. The first look at ram
     * calls the core, so this comes after that. */
    if (check->doubt || check->has_window || !ra->frames.moving)
        check->watched_core = ra_process_forget_core_use(&ra->process);
    return true;
}

/* A core may also run for a thread of its own, or to answer our looks. So the same is measured
 * again without a frame. */
static enum core_use measure_core(struct check *check)
{
    struct ra_sequencer *sequencer = check->sequencer;
    const struct ra_process *process = &sequencer->ra->process;
    struct ra_core_pages pages;
    bool changed = false;
    if (!check->watched_core || !ra_process_core_pages(process, &pages))
        return CORE_UNKNOWN;
    if (!pages.used)
        return CORE_IDLE;
    if (pages.shared || check->before.shared)
        return CORE_UNKNOWN;
    if (!ra_process_forget_core_use(process) ||
        !ra_sequencer_do(sequencer, STEP_WAIT, IDLE_POLLS, NULL) ||
        !ra_ram_sample_compare(check->sample, sequencer, &changed, NULL) ||
        !ra_process_core_pages(process, &pages))
        return CORE_UNKNOWN;
    return pages.used ? CORE_UNKNOWN : CORE_RAN;
}

static bool check_ram(struct check *check, bool *changed, struct emu_error *err)
{
    struct ra_frame_history *history = &check->sequencer->ra->frames;
    if (!ra_ram_sample_compare_reading(check->sample, check->sequencer, check->then, changed, err))
        return false;
    history->moving = *changed;
    if (*changed)
        history->needs = RA_NEEDS_SAMPLE;
    return true;
}

/* Returns once the frames show in memory. */
static bool check_end(struct check *check, bool *proven, struct emu_error *err)
{
    struct ra_sequencer *sequencer = check->sequencer;
    if (!check_ram(check, proven, err))
        return false;
    if (*proven || ra_frames_menu_is_reported(sequencer->ra))
        return true;
    /* A window can be in the background whatever the files say. Without one, so little else runs
     * that the processor may not need to note the core's pages anew. */
    enum core_use use = measure_core(check);
    bool doubt = check->doubt || (check->has_window && use == CORE_IDLE);
    *proven = use == CORE_RAN || (!doubt && ra_rhythm_is_of_pause(sequencer->ra));
    if (*proven)
        sequencer->ra->frames.needs = RA_NEEDS_SAMPLE;
    return true;
}

static bool run_checked(struct ra_sequencer *sequencer, const struct ra_step *steps,
                        struct ra_ram_sample *sample, const struct emu_transfer *then, bool *proven,
                        struct emu_error *err)
{
    struct check check;
    bool ok = check_begin(&check, sequencer, sample, err) &&
              ra_sequencer_run(sequencer, steps, err) &&
              ra_sequencer_is_still_paused(sequencer, err);
    check.then = then;
    task_shield(sequencer->ra->loop);
    ok = ok && check_end(&check, proven, err);
    task_unshield(sequencer->ra->loop);
    if (ok && !check.all)
        ra_ram_sample_move_on(sample);
    else
        ra_ram_sample_clear(sample);
    return ok;
}

/* Hardcore mode can hear the save key while it ignores the frame advance. It then also hears the
 * key alone, which RetroArch never does once it has advanced a frame. */
static bool try_saves(struct ra_state_action *action, bool *proven, struct emu_error *err)
{
    bool heard_alone = false;
    if (!ra_saving_try_in_frames(action, proven, err))
        return false;
    if (!*proven || !ra_release_of(action->sequencer->game.version)->hears_when_paused)
        return true;
    if (!ra_saving_try_alone(action, false, &heard_alone, err))
        return false;
    *proven = !heard_alone;
    return true;
}

static bool run_with_trial_save(struct ra_sequencer *sequencer, const struct ra_places *places,
                                const struct emu_transfer *then, bool *proven,
                                struct emu_error *err)
{
    struct check check;
    struct ra_state_action action;
    g_auto(ra_ram_sample) sample = {0};
    bool changed = false;
    bool ok = check_begin(&check, sequencer, &sample, err);
    if (ok) {
        check.then = then;
        ok = ra_state_action_begin(&action, sequencer, places, err) &&
             try_saves(&action, proven, err) && check_ram(&check, &changed, err);
        ok = ra_state_action_end(&action, ok, err) && ra_sequencer_is_still_paused(sequencer, err);
    }
    *proven |= changed;
    return ok;
}

/* Where the steps could not be shown to run, the next are checked more thoroughly. */
static void ask_for_more(struct ra_frame_history *history, uint32_t frames_left)
{
    bool room_for_both = frames_left > TRIAL_FRAMES;
    if (history->needs == RA_NEEDS_SAMPLE && room_for_both)
        history->needs = RA_NEEDS_ALL_RAM;
    else
        history->needs = RA_NEEDS_SAVE;
}

static bool fail_unproven(struct ra_sequencer *sequencer, const char *what, struct emu_error *err)
{
    struct retroarch *ra = sequencer->ra;
    /* Where the process is seen, the likelier reason is gone by the next time, and no save is due.
     */
    if (ra->process.core)
        ra->frames.needs = RA_NEEDS_SAMPLE;
    ra->stepped = false;
    g_autofree char *hedged = g_strconcat(what, ", as far as can be seen", NULL);
    return ra_sequencer_ignored(sequencer, RA_ASKED_FRAME, hedged, err);
}

/* A frame that is shown to run also vouches for those before it: RetroArch does not come out of its
 * menu, or the background, without a sign. */
bool ra_frames_run(struct ra_sequencer *sequencer, struct ra_frames frames, uint32_t *done,
                   struct emu_error *err)
{
    struct retroarch *ra = sequencer->ra;
    bool open_question = false;
    for (uint32_t ran = 0; ran < frames.count;) {
        uint32_t left = frames.count - ran;
        bool wants_save = ra->frames.needs == RA_NEEDS_SAVE && left >= TRIAL_FRAMES;
        bool due = open_question || ran % CHECK_EVERY == 0 || left == 1;
        /* A trial save is made so that it covers the last frame, if it can. */
        if (wants_save && left <= TRIAL_FRAMES + 1)
            due = left == TRIAL_FRAMES;
        g_autoptr(ra_places) places =
            due && wants_save ? ra_places_of_states(ra, &sequencer->game, NULL) : NULL;

        uint32_t stride = places ? TRIAL_FRAMES : 1;
        const struct emu_transfer *then = stride == left ? frames.then : NULL;
        if (places || !due)
            ra_ram_sample_clear(frames.sample);

        bool proven = false;
        bool ok = true;
        if (places)
            ok = run_with_trial_save(sequencer, places, then, &proven, err);
        else if (due)
            ok = run_checked(sequencer, ra_steps_to_advance, frames.sample, then, &proven, err);
        else
            ok = ra_sequencer_run(sequencer, ra_steps_to_advance, err) &&
                 ra_sequencer_is_still_paused(sequencer, err);
        if (!ok) {
            *done = open_question ? *done : ran;
            return false;
        }
        ran += stride;
        if (proven) {
            *done = ran;
            ra->frames.ran = loop_now();
            ra_stale_mark_remove(ra);
            open_question = false;
        } else if (due) {
            bool tried_all = wants_save;
            ask_for_more(&ra->frames, frames.count - ran);
            if (tried_all || ran == frames.count)
                return fail_unproven(
                    sequencer, *done == 0 ? frames.what : "run all of those that follow", err);
            open_question = true;
        }
        task_progress(ra->loop, ran, frames.count);
    }
    return true;
}

bool ra_frames_check_steps(struct ra_sequencer *sequencer, const struct ra_step *steps,
                           const char *what, struct emu_error *err)
{
    bool proven = false;
    g_auto(ra_ram_sample) sample = {0};
    if (!run_checked(sequencer, steps, &sample, NULL, &proven, err))
        return false;
    if (!proven)
        return fail_unproven(sequencer, what, err);
    ra_stale_mark_remove(sequencer->ra);
    return true;
}
