#include "backends/retroarch/states/states.h"

#include "backends/retroarch/input/releases.h"
#include "backends/retroarch/states/files.h"
#include "backends/retroarch/states/slots.h"
#include "backends/retroarch/states/state_backup.h"
#include "backends/retroarch/states/state_watch.h"

#include <errno.h>
#include <stdio.h>

#define SELECT_TRIES 3
/* What an unseen save or load is given to finish. */
#define UNSEEN_POLLS 20
/* In place of a slot: a save that is made only to see where it goes. */
#define NOT_KEPT (EMU_SLOT_CURRENT - 1)

/* Work under a shelter. It starts with a save, which shows where RetroArch points. */
struct visit {
    struct sequencer *sequencer;
    const char *folder, *game;
    struct shelter shelter;
    char *saved;  /* the file that the save wrote */
    int selected; /* RetroArch's slot */
    bool ahead;   /* the game has run past the saved state */
    paused_action *detour;
};

typedef bool visit_fn(struct visit *visit, int number, struct emu_error *err);

static bool save_somewhere(struct visit *visit, int slot, bool *named, struct emu_error *err)
{
    g_free(visit->saved);
    visit->saved = observe_save(visit->sequencer, visit->folder, slot, named, err);
    if (!visit->saved)
        return false;
    if (!*named)
        files_slot_of(visit->saved, visit->game, &visit->selected);
    visit->ahead |= !*named;
    return true;
}

/* Has RetroArch load a copy of `source`, or with NULL the state just saved, from its own slot. The
 * key, which runs frames, is used where the slot cannot be named, or to prove it `by_key`. */
static enum load_outcome load_from(struct visit *visit, const char *source, bool by_key,
                                   struct emu_error *err)
{
    g_autofree char *path = files_state_path(visit->saved, visit->game, visit->selected);
    g_autofree char *draft = shelter_scratch(&visit->shelter, ".draft");
    source = source ? source : visit->saved;
    if (!g_str_equal(source, path) && !files_copy(source, draft, path, err))
        return LOAD_FAILED;
    enum load_outcome outcome = LOAD_UNKNOWN_COMMAND;
    if (!by_key && visit->selected >= 0)
        outcome = observe_load(visit->sequencer, visit->selected, &path, 1, err);
    if (outcome == LOAD_UNKNOWN_COMMAND)
        outcome = observe_load(visit->sequencer, EMU_SLOT_CURRENT, &path, 1, err);
    if (outcome == LOAD_NOT_OPENED)
        sequencer_ignored("load the state", err);
    return outcome;
}

/* A game that was playing need not be put back on its frame. */
static bool go_back(struct visit *visit, struct emu_error *err)
{
    return !visit->ahead || visit->sequencer->game.state != EMU_STATE_PAUSED ||
           load_from(visit, NULL, false, err) == LOAD_DONE;
}

/* Only a save to the current slot is meant to move an automatic index on. */
static bool begin_visit(struct visit *visit, int save_to, struct emu_error *err)
{
    bool named = false;
    if (!save_somewhere(visit, save_to, &named, err))
        return false;
    if (named || save_to == EMU_SLOT_CURRENT || visit->selected <= 0 ||
        !slots_advance_on_save(visit->sequencer->ra))
        return true;
    return slots_move(visit->sequencer, &visit->selected, visit->selected - 1, err);
}

static bool run_visit(struct visit *visit, int save_to, visit_fn *work, int number,
                      struct emu_error *err)
{
    struct sequencer *sequencer = visit->sequencer;
    struct retroarch *ra = sequencer->ra;
    visit->game = sequencer->game.game;
    visit->selected = slots_believed(ra, visit->folder, &sequencer->game);
    bool ok = shelter_open(&visit->shelter, ra, visit->folder, visit->game, err) &&
              task_may_continue(ra->loop, err);
    task_shield(ra->loop);
    ok = ok && begin_visit(visit, save_to, err) && work(visit, number, err);
    task_unshield(ra->loop);
    ok = shelter_close(&visit->shelter, !sequencer->fate_unknown, ok ? err : NULL) && ok;
    notes_set_slot(&ra->notes, visit->selected);
    g_free(visit->saved);
    return ok;
}

static bool pay_visit(struct sequencer *sequencer, const char *folder, int save_to, visit_fn *work,
                      int number, struct emu_error *err)
{
    struct visit visit = {.sequencer = sequencer, .folder = folder};
    return run_visit(&visit, save_to, work, number, err);
}

static bool keep_as(struct visit *visit, int slot, struct emu_error *err)
{
    if (!go_back(visit, err))
        return false;
    g_autofree char *path =
        files_state_path(visit->saved, visit->game, slot >= 0 ? slot : visit->selected);
    g_autofree char *place = shelter_place_of(&visit->shelter, path);
    g_autofree char *picture = g_strconcat(visit->saved, ".png", NULL);
    g_autofree char *picture_place = g_strconcat(place, ".png", NULL);
    int64_t saved_at = files_modified(visit->saved);
    if (rename(visit->saved, place) != 0 ||
        (files_modified(picture) >= saved_at && rename(picture, picture_place) != 0))
        return emu_fail_errno(err, errno, "cannot move the state to %s", path);
    return true;
}

static bool move_on_trust(struct sequencer *sequencer, int goal, struct emu_error *err)
{
    int slot = slots_believed(sequencer->ra, NULL, &sequencer->game);
    return goal == EMU_SLOT_CURRENT || goal == slot ||
           (controls_witnessed(sequencer, steps_to_advance, "change the slot", err) &&
            slots_move(sequencer, &slot, goal, err));
}

static bool press_on_trust(struct sequencer *sequencer, enum wire_verb verb, struct emu_error *err)
{
    if (verb == WIRE_SAVE_SLOT)
        return controls_witnessed(sequencer, steps_to_save, "save", err);
    /* A load can leave memory just as it was. */
    return controls_witnessed(sequencer, steps_to_advance, "load", err) &&
           sequencer_run(sequencer, steps_to_load, err);
}

static bool act_on_trust(struct sequencer *sequencer, int slot, enum wire_verb verb,
                         struct emu_error *err)
{
    bool named = false;
    if (slot >= 0 && !sequencer_try_command(sequencer, verb, slot, &named, err))
        return false;
    return (named ||
            (move_on_trust(sequencer, slot, err) && press_on_trust(sequencer, verb, err))) &&
           sequencer_do(sequencer, STEP_WAIT, UNSEEN_POLLS, err);
}

static bool save_paused(struct sequencer *sequencer, int slot, struct emu_error *err)
{
    g_autofree char *folder = NULL;
    if (!slots_folder(sequencer->ra, &folder, err))
        return false;
    if (folder)
        return pay_visit(sequencer, folder, slot, keep_as, slot, err);
    return act_on_trust(sequencer, slot, WIRE_SAVE_SLOT, err);
}

bool states_save(void *backend, int slot, struct emu_error *err)
{
    struct retroarch *ra = backend;
    return controls_while_paused(ra, save_paused, slot, err);
}

static bool fail_empty(int slot, struct emu_error *err)
{
    return emu_fail(err, EMU_NOT_FOUND, "slot %d is empty for this game and core", slot);
}

static bool check_state(const char *path, int slot, struct emu_error *err)
{
    if (files_modified(path) < 0)
        return fail_empty(slot, err);
    return files_state_is_whole(path) ||
           emu_fail(
               err, EMU_INVALID,
               "the file of slot %d is cut short, or is not a state of RetroArch 1.9.1 or later",
               slot);
}

static bool load_sheltered(struct visit *visit, int slot, struct emu_error *err)
{
    slot = slot >= 0 ? slot : visit->selected;
    g_autofree char *path = files_state_path(visit->saved, visit->game, slot);
    g_autofree char *place = shelter_place_of(&visit->shelter, path);
    if (check_state(place, slot, err))
        return load_from(visit, place, false, err) == LOAD_DONE;
    go_back(visit, NULL);
    return false;
}

/* Several cores can each have a file for the slot; RetroArch's choice shows when it opens one. */
static enum load_outcome load_by_name(struct sequencer *sequencer, const char *folder, int slot,
                                      struct emu_error *err)
{
    g_autoptr(GPtrArray) paths = files_of_states(folder, sequencer->game.game);
    fail_empty(slot, err);
    for (unsigned i = paths->len; i-- > 0;) {
        int found = 0;
        if (!files_slot_of(paths->pdata[i], sequencer->game.game, &found) || found != slot ||
            !check_state(paths->pdata[i], slot, err))
            g_ptr_array_remove_index_fast(paths, i);
    }
    if (paths->len == 0)
        return LOAD_FAILED;
    task_shield(sequencer->ra->loop);
    enum load_outcome outcome =
        observe_load(sequencer, slot, (char *const *)paths->pdata, paths->len, err);
    task_unshield(sequencer->ra->loop);
    return outcome;
}

static bool load_paused(struct sequencer *sequencer, int slot, struct emu_error *err)
{
    g_autofree char *folder = NULL;
    if (!slots_folder(sequencer->ra, &folder, err))
        return false;
    if (!folder)
        return act_on_trust(sequencer, slot, WIRE_LOAD_SLOT, err);

    /* Files left in a shelter come back only with a visit. */
    if (slot >= 0 && !shelter_exists(folder, sequencer->game.game)) {
        enum load_outcome outcome = load_by_name(sequencer, folder, slot, err);
        if (outcome == LOAD_NOT_OPENED)
            return fail_empty(slot, err);
        if (outcome != LOAD_UNKNOWN_COMMAND)
            return outcome == LOAD_DONE;
    }
    return pay_visit(sequencer, folder, NOT_KEPT, load_sheltered, slot, err);
}

bool states_load(void *backend, int slot, struct emu_error *err)
{
    struct retroarch *ra = backend;
    return controls_while_paused(ra, load_paused, slot, err);
}

/* The slot keys run frames. Loading the saved state back from the new slot undoes those, and proves
 * that RetroArch points there. */
static bool select_verified(struct visit *visit, int goal, struct emu_error *err)
{
    if (visit->selected == goal)
        return go_back(visit, err);
    g_autofree char *start = shelter_scratch(&visit->shelter, ".start");
    if (rename(visit->saved, start) != 0)
        return emu_fail_errno(err, errno, "cannot move %s", visit->saved);

    struct loop *loop = visit->sequencer->ra->loop;
    for (unsigned tries = 1;; tries++) {
        task_unshield(loop);
        bool moved = slots_move(visit->sequencer, &visit->selected, goal, err);
        task_shield(loop);
        if (!moved && visit->sequencer->fate_unknown)
            return false;
        enum load_outcome outcome = load_from(visit, start, true, moved ? err : NULL);
        if (outcome != LOAD_NOT_OPENED || tries == SELECT_TRIES)
            return moved && outcome == LOAD_DONE;
        if (!begin_visit(visit, NOT_KEPT, err))
            return false;
    }
}

static bool check_shift(int slot, int by, struct emu_error *err)
{
    if (slot + by < 0 || slot + by > EMU_SLOT_MAX)
        return emu_fail(err, EMU_RANGE, "slot %d is selected, and slots go from 0 to %d", slot,
                        EMU_SLOT_MAX);
    return true;
}

static bool shift_verified(struct visit *visit, int by, struct emu_error *err)
{
    if (check_shift(visit->selected, by, err))
        return select_verified(visit, visit->selected + by, err);
    go_back(visit, NULL);
    return false;
}

static bool select_paused(struct sequencer *sequencer, int slot, struct emu_error *err)
{
    g_autofree char *folder = NULL;
    return slots_folder(sequencer->ra, &folder, err) &&
           (folder ? pay_visit(sequencer, folder, NOT_KEPT, select_verified, slot, err)
                   : move_on_trust(sequencer, slot, err));
}

static bool shift_paused(struct sequencer *sequencer, int by, struct emu_error *err)
{
    g_autofree char *folder = NULL;
    if (!slots_folder(sequencer->ra, &folder, err))
        return false;
    if (folder)
        return pay_visit(sequencer, folder, NOT_KEPT, shift_verified, by, err);
    int slot = slots_believed(sequencer->ra, NULL, &sequencer->game);
    return check_shift(slot, by, err) && move_on_trust(sequencer, slot + by, err);
}

bool states_select(void *backend, int slot, bool relative, struct emu_error *err)
{
    struct retroarch *ra = backend;
    return controls_while_paused(ra, relative ? shift_paused : select_paused, slot, err);
}

static bool load_back(struct visit *visit, int number, struct emu_error *err)
{
    bool ok = !visit->detour || visit->detour(visit->sequencer, number, err);
    return (ok || visit->sequencer->state == EMU_STATE_PAUSED) &&
           load_from(visit, NULL, false, ok ? err : NULL) == LOAD_DONE && ok;
}

bool states_detour(struct sequencer *sequencer, paused_action *action, int number,
                   struct emu_error *err)
{
    g_autofree char *folder = NULL;
    if (!slots_folder(sequencer->ra, &folder, err))
        return false;
    if (!folder)
        return emu_fail(err, EMU_UNSUPPORTED, "RetroArch's state folder cannot be seen from here");
    struct visit visit = {.sequencer = sequencer, .folder = folder, .detour = action};
    return run_visit(&visit, NOT_KEPT, load_back, number, err);
}
