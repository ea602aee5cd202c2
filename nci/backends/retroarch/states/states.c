#include "backends/retroarch/states/states.h"

#include "backends/common/paths.h"
#include "backends/common/saved_files.h"
#include "backends/retroarch/input/stale_mark.h"
#include "backends/retroarch/states/loading.h"
#include "backends/retroarch/states/saving.h"
#include "backends/retroarch/states/slots.h"

#define SELECT_TRIES 3

static bool go_back(struct ra_state_action *action, struct emu_error *err)
{
    return ra_loading_succeeded(action->sequencer, ra_loading_go_back(action, err), err);
}

static bool keep_as(struct ra_state_action *action, int slot, struct emu_error *err)
{
    g_autofree char *path = slot >= 0 ? ra_places_slot_path(action->places, action->saved, slot)
                                      : g_strdup(action->saved);
    g_autofree char *picture = g_strconcat(path, ".png", NULL);
    if (!ra_backup_keep(&action->backup, action->state, path, err))
        return false;
    /* The state is saved, whatever becomes of its picture. */
    if (action->thumbnail && ra_backup_keep(&action->backup, action->thumbnail, picture, NULL))
        ra_stale_mark_thumbnail(action->sequencer->ra, path);
    return true;
}

static bool check_writable(const struct ra_places *places, int slot, struct emu_error *err)
{
    g_autofree char *path = slot >= 0 ? ra_places_slot_path(places, NULL, slot) : NULL;
    g_autofree char *real = path ? ra_places_resolve(places, path) : NULL;
    if (real && ra_paths_modified(real) >= 0 && ra_files_protected(real))
        return emu_fail(err, EMU_DENIED, "%s is write-protected, and was left as it is", path);
    return true;
}

bool ra_states_save(struct ra_sequencer *sequencer, const struct ra_places *places, int slot,
                    struct emu_error *err)
{
    if (!check_writable(places, slot, err))
        return false;
    struct ra_state_action action;
    bool ok = ra_state_action_begin(&action, sequencer, places, err) &&
              ra_saving_save(&action, slot, err) && go_back(&action, err) &&
              keep_as(&action, slot, err);
    return ra_state_action_end(&action, ok, err);
}

static bool fail_empty(int slot, struct emu_error *err)
{
    return emu_fail(err, EMU_NOT_FOUND, "slot %d is empty for this game and core", slot);
}

static bool check_state(const char *path, int slot, struct emu_error *err)
{
    if (!path || ra_paths_modified(path) < 0)
        return fail_empty(slot, err);
    return ra_files_state_is_whole(path) ||
           emu_fail(
               err, EMU_INVALID,
               "the file of slot %d is cut short, or is not a state of RetroArch 1.9.1 or later",
               slot);
}

/* Where RetroArch cannot be told the slot, a trial save shows the selected one, from which it can
 * then load a copy. */
static bool load_through_selected(struct ra_state_action *action, int slot, struct emu_error *err)
{
    if (!ra_saving_save(action, RA_SLOT_TRIAL, err))
        return false;
    slot = slot >= 0 ? slot : action->selected;
    g_autofree char *path = ra_places_slot_path(action->places, action->saved, slot);
    g_autofree char *original = ra_backup_original(&action->backup, path);
    if (!check_state(original, slot, err)) {
        go_back(action, NULL);
        return false;
    }
    return ra_loading_instead(action, original, err);
}

/* Several cores can each have a file for the slot; RetroArch's choice shows when it opens one. */
static enum ra_load_outcome load_by_number(struct ra_sequencer *sequencer,
                                           const struct ra_places *places, int slot,
                                           struct emu_error *err)
{
    struct retroarch *ra = sequencer->ra;
    g_autoptr(GPtrArray) paths = ra_places_files(places);
    fail_empty(slot, err);
    for (unsigned i = paths->len; i-- > 0;) {
        int found = 0;
        if (!ra_places_slot_of(places, paths->pdata[i], &found) || found != slot ||
            !check_state(paths->pdata[i], slot, err))
            g_ptr_array_remove_index_fast(paths, i);
    }
    if (paths->len == 0 || !task_may_continue(ra->loop, err))
        return RA_LOAD_FAILED;

    struct ra_watch watch;
    enum ra_load_outcome outcome = RA_LOAD_FAILED;
    task_shield(ra->loop);
    if (ra_watch_begin(&watch, &ra->inotify, places, err))
        outcome = ra_loading_by_number(sequencer, &watch, slot, paths, err);
    task_unshield(ra->loop);
    ra_watch_end(&watch);
    return outcome;
}

bool ra_states_load(struct ra_sequencer *sequencer, const struct ra_places *places, int slot,
                    struct emu_error *err)
{
    if (!ra_backup_recover(sequencer->ra, places, err))
        return false;
    enum ra_load_outcome outcome =
        slot >= 0 ? load_by_number(sequencer, places, slot, err) : RA_LOAD_UNKNOWN_COMMAND;
    if (outcome == RA_LOAD_NOT_OPENED)
        return fail_empty(slot, err);
    if (outcome != RA_LOAD_UNKNOWN_COMMAND)
        return outcome == RA_LOAD_DONE;

    struct ra_state_action action;
    bool ok = ra_state_action_begin(&action, sequencer, places, err) &&
              load_through_selected(&action, slot, err);
    return ra_state_action_end(&action, ok, err);
}

/* Passing many slots takes long, so this part can be interrupted. */
static bool move_selection(struct ra_state_action *action, int goal, struct emu_error *err)
{
    struct loop *loop = action->sequencer->ra->loop;
    task_unshield(loop);
    bool moved =
        ra_slots_move(action->sequencer, &action->selected, goal, action->with_frames, err);
    task_shield(loop);
    if (!moved && !action->sequencer->fate_unknown)
        go_back(action, NULL);
    return moved;
}

/* Where the slot keys run frames, loading the state back from the new slot both undoes those and
 * proves that RetroArch points there. Elsewhere another trial save proves it. */
static bool select_slot(struct ra_state_action *action, int goal, struct emu_error *err)
{
    for (unsigned tries = 0; action->selected != goal; tries++) {
        if (tries == SELECT_TRIES) {
            go_back(action, NULL);
            return ra_sequencer_ignored(action->sequencer, RA_ASKED_KEY, "change the slot", err);
        }
        if (!move_selection(action, goal, err))
            return false;
        enum ra_load_outcome outcome =
            action->ahead ? ra_loading_go_back(action, err) : RA_LOAD_NOT_OPENED;
        if (outcome != RA_LOAD_NOT_OPENED)
            return outcome == RA_LOAD_DONE;
        if (!ra_saving_save(action, RA_SLOT_TRIAL, err))
            return false;
    }
    return go_back(action, err);
}

static bool shift_slot(struct ra_state_action *action, int by, struct emu_error *err)
{
    if (ra_slots_check_shift(action->selected, by, err))
        return select_slot(action, action->selected + by, err);
    go_back(action, NULL);
    return false;
}

bool ra_states_select(struct ra_sequencer *sequencer, const struct ra_places *places, int slot,
                      bool relative, struct emu_error *err)
{
    struct ra_state_action action;
    bool ok = ra_state_action_begin(&action, sequencer, places, err) &&
              ra_saving_save(&action, RA_SLOT_TRIAL, err) &&
              (relative ? shift_slot : select_slot)(&action, slot, err);
    return ra_state_action_end(&action, ok, err);
}

bool ra_states_undo_frames_of(struct ra_sequencer *sequencer, const struct ra_places *places,
                              ra_paused_action *detour, int number, struct emu_error *err)
{
    struct ra_state_action action;
    bool ok = ra_state_action_begin(&action, sequencer, places, err);
    action.with_frames = true;
    if (ok && ra_saving_save(&action, RA_SLOT_TRIAL, err)) {
        ok = detour(sequencer, number, err);
        ok = go_back(&action, ok ? err : NULL) && ok;
    } else {
        ok = false;
    }
    return ra_state_action_end(&action, ok, err);
}
