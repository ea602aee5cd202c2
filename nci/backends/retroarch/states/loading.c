#include "backends/retroarch/states/loading.h"

#include "backends/retroarch/input/stale_mark.h"

/* A background task begins within a few polls, and may then take long over a large state. */
#define BEGIN_POLLS 100
#define FINISH_PATIENCE (15 * SECONDS)
/* The state is applied between two polls after its file is closed. */
#define APPLY_POLLS 3

static struct ra_file_events events_of_any(struct ra_watch *watch, const GPtrArray *paths)
{
    ra_watch_update(watch);
    for (unsigned i = 0; i < paths->len; i++) {
        g_autofree char *real = ra_places_resolve(watch->places, paths->pdata[i]);
        if (ra_watch_events(watch, real).opened)
            return ra_watch_events(watch, real);
    }
    return (struct ra_file_events){0};
}

static enum ra_load_outcome await_load(struct ra_sequencer *sequencer, struct ra_watch *watch,
                                       const GPtrArray *paths, struct emu_error *err)
{
    int64_t deadline = loop_now() + FINISH_PATIENCE;
    for (unsigned polls = 0, quiet = 0;; polls++) {
        struct ra_file_events events = events_of_any(watch, paths);
        quiet = events.opened && !events.busy ? quiet + 1 : 0;
        if (quiet > APPLY_POLLS)
            return RA_LOAD_DONE;
        if (!events.opened && polls == BEGIN_POLLS)
            return RA_LOAD_NOT_OPENED;
        if (loop_now() > deadline) {
            emu_fail(err, EMU_TIMEOUT, "RetroArch did not finish reading the state");
            return RA_LOAD_FAILED;
        }
        if (!ra_sequencer_do(sequencer, STEP_WAIT, 1, err))
            return RA_LOAD_FAILED;
    }
}

enum ra_load_outcome ra_loading_by_number(struct ra_sequencer *sequencer, struct ra_watch *watch,
                                          int slot, const GPtrArray *paths, struct emu_error *err)
{
    bool known = false;
    ra_watch_restart(watch);
    if (!ra_sequencer_try_command(sequencer, WIRE_LOAD_SLOT, slot, &known, err))
        return RA_LOAD_FAILED;
    return known ? await_load(sequencer, watch, paths, err) : RA_LOAD_UNKNOWN_COMMAND;
}

static enum ra_load_outcome load_by_key(struct ra_state_action *action, const GPtrArray *paths,
                                        struct emu_error *err)
{
    static const struct ra_step alone[] = {{STEP_PRESS, KEY_LOAD}, {STEP_END, 0}};
    struct ra_sequencer *sequencer = action->sequencer;
    bool paused = sequencer->state == EMU_STATE_PAUSED;
    ra_watch_restart(&action->backup.watch);
    if (!ra_sequencer_run(sequencer, paused ? ra_steps_to_load : alone, err))
        return RA_LOAD_FAILED;
    return await_load(sequencer, &action->backup.watch, paths, err);
}

enum ra_load_outcome ra_loading_from(struct ra_state_action *action, const char *source,
                                     bool by_number, struct emu_error *err)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(paths, ra_places_slot_path(action->places, action->saved, action->selected));
    if (!ra_backup_put(&action->backup, source, paths->pdata[0], err))
        return RA_LOAD_FAILED;
    enum ra_load_outcome outcome = RA_LOAD_UNKNOWN_COMMAND;
    if (by_number && action->selected >= 0)
        outcome = ra_loading_by_number(action->sequencer, &action->backup.watch, action->selected,
                                       paths, err);
    return outcome == RA_LOAD_UNKNOWN_COMMAND ? load_by_key(action, paths, err) : outcome;
}

enum ra_load_outcome ra_loading_go_back(struct ra_state_action *action, struct emu_error *err)
{
    if (!action->ahead)
        return RA_LOAD_DONE;
    if (!ra_sequencer_is_still_paused(action->sequencer, err))
        return RA_LOAD_FAILED;
    enum ra_load_outcome outcome = ra_loading_from(action, action->state, false, err);
    if (outcome != RA_LOAD_DONE)
        return outcome;
    action->ahead = false;
    ra_stale_mark_set(
        action->sequencer->ra,
        &(struct ra_stale_mark){.kind = RA_STALE_AHEAD, .game = action->sequencer->game.game});
    return ra_rewind_finish(&action->rewind, err) ? RA_LOAD_DONE : RA_LOAD_FAILED;
}

bool ra_loading_instead(struct ra_state_action *action, const char *source, struct emu_error *err)
{
    /* Going back first shows what the frames have left in save RAM. */
    if (ra_rewind_loads_may_spare_save_ram(action->sequencer->ra) &&
        !ra_loading_succeeded(action->sequencer, ra_loading_go_back(action, err), err))
        return false;
    enum ra_load_outcome outcome = ra_loading_from(action, source, true, err);
    return ra_loading_succeeded(action->sequencer, outcome, err) &&
           ra_rewind_finish_again(&action->rewind, err);
}

bool ra_loading_succeeded(const struct ra_sequencer *sequencer, enum ra_load_outcome outcome,
                          struct emu_error *err)
{
    if (outcome == RA_LOAD_DONE || outcome == RA_LOAD_FAILED)
        return outcome == RA_LOAD_DONE;
    return ra_sequencer_ignored(sequencer, RA_ASKED_LOAD, "load the state", err);
}
