#include "backends/retroarch/states/saving.h"

#include "backends/common/paths.h"
#include "backends/common/saved_files.h"
#include "backends/retroarch/states/save_press.h"
#include "backends/retroarch/states/slots.h"
#include "base/work.h"

#include <unistd.h>

/* Polls of silence after which a key that is pressed alone counts as not heard. */
#define BRIEF_POLLS 12
#define SURE_POLLS 40
#define IDENTIFY_TRIES 2

static int max_keep(struct retroarch *ra)
{
    g_autoptr(ra_settings) settings = ra_settings_now(ra);
    return ra_config_number(&settings->config, "savestate_max_keep", 0, EMU_SLOT_MAX, 0);
}

/* To stay within savestate_max_keep, RetroArch deletes a state just after it has begun a save, and
 * may pick the new file. Over an old file it writes only after that, so an empty slot gets one. */
static bool occupy_slot(struct ra_state_action *action, int slot, struct emu_error *err)
{
    struct retroarch *ra = action->sequencer->ra;
    int keep = max_keep(ra);
    if (keep == 0 || !ra_slots_advance_on_save(ra))
        return true;
    g_autofree char *path = ra_places_slot_path(action->places, NULL, slot > keep ? 0 : slot);
    g_autofree char *folder = path ? g_path_get_dirname(path) : NULL;
    if (!path || ra_paths_modified(path) >= 0 || access(folder, W_OK) != 0)
        return true;
    g_autofree char *empty = ra_backup_scratch(&action->backup, "empty");
    if (!g_file_set_contents(empty, "", 0, NULL))
        return emu_fail(err, EMU_IO, "cannot write %s", empty);
    return ra_backup_put(&action->backup, empty, path, err);
}

static bool prepare(struct ra_state_action *action, int slot, struct emu_error *err)
{
    /* In a game that had no state when it started, 1.22 writes slot 0 first, not slot 1. */
    return (slot != 1 || occupy_slot(action, 0, err)) && occupy_slot(action, slot, err) &&
           ra_backup_prepare(&action->backup, slot, err);
}

static bool claim(struct ra_state_action *action, const char *path, struct emu_error *err)
{
    g_autofree char *thumbnail = g_strconcat(path, ".png", NULL);
    return ra_backup_claim(&action->backup, path, err) &&
           (!ra_press_events(action, thumbnail).written ||
            ra_backup_claim(&action->backup, thumbnail, err));
}

/* That the key was not heard alone shows only by a short silence, which a tunnel would imitate. */
static bool may_hear_alone(const struct ra_sequencer *sequencer)
{
    g_autoptr(ra_settings) settings = ra_settings_now(sequencer->ra);
    bool likely = sequencer->watched && !sequencer->ra->stepped;
    return ra_release_of(sequencer->game.version)->hears_when_paused &&
           (likely || ra_settings_hardcore(settings));
}

static bool press_in_frames(struct ra_press *press, struct emu_error *err)
{
    struct ra_state_action *action = press->action;
    action->with_frames = true;
    if (!ra_rewind_begin(&action->rewind, action->sequencer->ra, &action->sequencer->game, err))
        return false;
    action->ahead = true;
    return ra_sequencer_run(action->sequencer, ra_steps_to_save, err) &&
           ra_press_await(press, RA_PRESS_PATIENCE, err);
}

static bool press_key(struct ra_press *press, struct emu_error *err)
{
    struct ra_state_action *action = press->action;
    struct ra_sequencer *sequencer = action->sequencer;
    bool paused = sequencer->state == EMU_STATE_PAUSED;
    if (action->with_frames || (paused && !may_hear_alone(sequencer)))
        return press_in_frames(press, err);
    if (!ra_sequencer_do(sequencer, STEP_PRESS, KEY_SAVE, err) ||
        !ra_press_await(press, paused ? BRIEF_POLLS : RA_PRESS_PATIENCE, err))
        return false;
    if (press->written->len > 0 || !paused)
        return true;
    /* The first press may only be late, and then the file is written twice. */
    press->quiet_polls = BRIEF_POLLS;
    return press_in_frames(press, err);
}

static bool press_for_slot(struct ra_press *press, int slot, struct emu_error *err)
{
    struct ra_sequencer *sequencer = press->action->sequencer;
    if (slot >= 0 && !ra_sequencer_try_command(sequencer, WIRE_SAVE_SLOT, slot, &press->named, err))
        return false;
    press->expected = press->named ? slot : press->expected;
    if (!(press->named ? ra_press_await(press, RA_PRESS_PATIENCE, err) : press_key(press, err)))
        return false;
    const char *what =
        slot == RA_SLOT_TRIAL ? "make the trial save that this takes" : "write a state";
    return press->written->len > 0 || ra_sequencer_ignored(sequencer, RA_ASKED_SAVE, what, err);
}

static char *copy_for(const struct ra_state_action *action, const char *kind, unsigned index)
{
    g_autofree char *name = g_strdup_printf("%s-%u", kind, index);
    return ra_backup_scratch(&action->backup, name);
}

/* Only the action's first save is of the frame that the user meant. */
static bool copy_written(void *data, struct emu_error *err)
{
    const struct ra_press *press = data;
    for (unsigned i = 0; !press->action->state && i < press->written->len; i++) {
        g_autofree char *copy = copy_for(press->action, "state", i);
        g_autofree char *picture = g_strconcat(press->written->pdata[i], ".png", NULL);
        g_autofree char *picture_copy = copy_for(press->action, "thumbnail", i);
        if (!ra_files_copy(press->written->pdata[i], copy, 0, err))
            return false;
        unlink(picture_copy);
        if (ra_press_events(press->action, picture).written)
            ra_files_copy(picture, picture_copy, 0, NULL);
        ra_watch_update(&press->action->backup.watch);
        if (!ra_press_events(press->action, press->written->pdata[i]).written ||
            !ra_files_state_is_whole(copy))
            return emu_fail(err, EMU_BUSY, "another program replaced %s meanwhile; try again",
                            (char *)press->written->pdata[i]);
    }
    return true;
}

/* A second save writes the same file as the first, or with an automatic index the next. */
static bool find_pair(const struct ra_press *first, const struct ra_press *second, unsigned *index,
                      const char **last)
{
    int keep = max_keep(first->action->sequencer->ra);
    for (int distance = 0; distance <= 1; distance++) {
        for (*index = 0; *index < first->written->len; ++*index) {
            const char *path = first->written->pdata[*index];
            int slot = ra_press_slot_of(first, path) + distance;
            int wrapped = distance > 0 && keep > 0 && slot > keep ? 0 : slot;
            for (unsigned i = 0; i < second->written->len; i++) {
                *last = second->written->pdata[i];
                int found = ra_press_slot_of(second, *last);
                g_autofree char *beside = ra_places_slot_path(first->action->places, path, found);
                if ((found == slot || found == wrapped) && g_str_equal(beside, *last))
                    return true;
            }
        }
    }
    return false;
}

static bool take_result(struct ra_press *press, unsigned index, const char *last,
                        struct emu_error *err)
{
    struct ra_state_action *action = press->action;
    if (!action->state) {
        action->state = copy_for(action, "state", index);
        action->thumbnail = copy_for(action, "thumbnail", index);
        if (!ra_files_png_is_whole(action->thumbnail))
            g_clear_pointer(&action->thumbnail, g_free);
    }
    g_autofree char *thumbnail = g_strconcat(last, ".png", NULL);
    action->sequencer->ra->no_thumbnails = !ra_press_events(action, thumbnail).written;
    g_free(action->saved);
    action->saved = g_strdup(press->written->pdata[index]);
    if (!press->named)
        action->selected = ra_press_slot_of(press, last);
    return claim(action, action->saved, err) && claim(action, last, err) &&
           ra_backup_answered(&action->backup, err);
}

static GPtrArray *new_thumbnails(const struct ra_press *press)
{
    GPtrArray *thumbnails = g_ptr_array_new_with_free_func(g_free);
    for (unsigned i = 0; i < press->written->len; i++) {
        g_autofree char *path = g_strconcat(press->written->pdata[i], ".png", NULL);
        bool is_new = ra_press_events(press->action, path).written;
        g_ptr_array_add(thumbnails, is_new ? g_steal_pointer(&path) : NULL);
    }
    return thumbnails;
}

static void disown_all(const struct ra_press *press)
{
    for (unsigned i = 0; i < press->written->len; i++)
        ra_backup_disown(&press->action->backup, press->written->pdata[i], NULL);
}

static bool is_listening(struct ra_sequencer *sequencer)
{
    return ra_sequencer_look(sequencer, NULL, NULL);
}

/* Where a file is not as expected, the player has moved the slot, or another program has written
 * it. Another save tells. If the two have no file in common, the first was not even heard. */
static bool identify(struct ra_press *press, int slot, struct emu_error *err)
{
    struct ra_state_action *action = press->action;
    for (unsigned tries = 0; tries < IDENTIFY_TRIES; tries++) {
        if (!work_run(action->sequencer->ra->loop, copy_written, press, err))
            return false;
        if (ra_press_is_as_expected(press))
            return take_result(press, 0, press->written->pdata[0], err);

        bool was_heard = ra_press_events(action, press->written->pdata[0]).read_first;
        bool has_left_the_frame = action->ahead && !action->state;
        g_autoptr(GPtrArray) thumbnails = new_thumbnails(press);
        g_auto(ra_press) next = ra_press_new(action);
        ra_watch_restart(&action->backup.watch);
        if (!press_for_slot(&next, slot, err)) {
            if (!action->sequencer->fate_unknown && is_listening(action->sequencer))
                disown_all(press);
            return false;
        }
        unsigned index = 0;
        const char *last = NULL;
        if (find_pair(press, &next, &index, &last)) {
            const char *thumbnail = thumbnails->pdata[index];
            return (!thumbnail || ra_backup_claim(&action->backup, thumbnail, err)) &&
                   take_result(press, index, last, err);
        }
        /* A key that was heard wrote the only file, and the player has moved the slot since. */
        if (was_heard && press->written->len == 1 &&
            !ra_backup_claim_in_doubt(&action->backup, press->written->pdata[0], err))
            return false;
        if (has_left_the_frame)
            break;
        struct ra_press older = *press;
        *press = next;
        next = older;
    }
    return emu_fail(err, EMU_BUSY,
                    "another program writes this game's states, or the slot was moved during the "
                    "save; try again");
}

bool ra_saving_save(struct ra_state_action *action, int slot, struct emu_error *err)
{
    g_auto(ra_press) press = ra_press_new(action);
    if (!prepare(action, press.expected, err) || !press_for_slot(&press, slot, err) ||
        !identify(&press, slot, err))
        return false;
    if (press.named)
        return true;

    /* An index that has wrapped round to 0 does not tell where it was. */
    int goal = ra_press_slot_of(&press, action->saved);
    bool advanced = goal != action->selected || ra_slots_advance_on_save(action->sequencer->ra);
    if (advanced && slot != EMU_SLOT_CURRENT && goal > 0)
        goal--;
    return ra_slots_move(action->sequencer, &action->selected, goal, action->with_frames, err);
}

/* RetroArch takes the slot key first, so an automatic index ends where it was. */
static unsigned keys_of_trial(struct ra_press *press)
{
    int selected = press->action->selected;
    if (press->expected == selected || selected < 0)
        return KEY_SAVE;
    press->expected = selected;
    return KEY_SAVE | KEY_SLOT_MINUS;
}

static bool take_trial(struct ra_press *press, const char *path, struct emu_error *err)
{
    press->action->selected = ra_press_slot_of(press, path);
    return claim(press->action, path, err) && ra_backup_answered(&press->action->backup, err);
}

static bool press_alone(struct ra_press *press, unsigned patience, struct emu_error *err)
{
    return ra_sequencer_do(press->action->sequencer, STEP_PRESS, keys_of_trial(press), err) &&
           ra_press_await(press, patience, err);
}

bool ra_saving_try_alone(struct ra_state_action *action, bool hoped_for, bool *heard,
                         struct emu_error *err)
{
    g_auto(ra_press) first = ra_press_new(action);
    unsigned patience = hoped_for ? BRIEF_POLLS : SURE_POLLS;
    if (!prepare(action, action->selected, err) || !press_alone(&first, patience, err))
        return false;
    *heard = ra_press_is_as_expected(&first);
    if (*heard)
        return take_trial(&first, first.written->pdata[0], err);

    g_auto(ra_press) second = ra_press_new(action);
    unsigned index = 0;
    const char *last = NULL;
    ra_watch_restart(&action->backup.watch);
    if (first.written->len > 0 && !press_alone(&second, patience, err))
        return false;
    *heard = find_pair(&first, &second, &index, &last);
    if (*heard)
        return claim(action, first.written->pdata[index], err) && take_trial(&second, last, err);
    disown_all(&first);
    /* After a brief wait the guardian goes on waiting. */
    return hoped_for || ra_backup_answered(&action->backup, err);
}

/* No second save can be made here, so what is not as expected is undone with a copy kept. */
bool ra_saving_try_in_frames(struct ra_state_action *action, bool *heard, struct emu_error *err)
{
    g_auto(ra_press) press = ra_press_new(action);
    const struct ra_step steps[] = {{STEP_PRESS, KEY_ADVANCE | keys_of_trial(&press)},
                                    {STEP_PRESS, KEY_ADVANCE},
                                    {STEP_END, 0}};
    if (!prepare(action, press.expected, err) || !ra_sequencer_run(action->sequencer, steps, err) ||
        !ra_press_await(&press, RA_PRESS_PATIENCE, err))
        return false;
    *heard = press.written->len > 0;
    if (!*heard)
        return true;
    if (press.written->len > 1)
        return emu_fail(err, EMU_BUSY,
                        "another program wrote a state during a trial save, so it "
                        "is unknown whether the last two frames ran");
    const char *path = press.written->pdata[0];
    if (!ra_press_is_as_expected(&press) && !ra_backup_claim_in_doubt(&action->backup, path, err))
        return false;
    return take_trial(&press, path, err);
}
