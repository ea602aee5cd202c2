#include "backends/retroarch/states/saving.h"

#include "backends/retroarch/states/files.h"
#include "backends/retroarch/states/slots.h"
#include "base/work.h"

#include <unistd.h>

/* A background task begins within a few polls, and may then take long over a large state. */
#define BEGIN_POLLS 100
#define BRIEF_POLLS 12
#define QUIET_POLLS 3
#define IDENTIFY_TRIES 2
#define FINISH_PATIENCE (15 * SECONDS)

/* One press of the save key, and the states that were written in place after it. */
struct press {
    struct ra_state_action *action;
    int expected;         /* the slot, if our belief is right */
    bool named;           /* RetroArch was told the slot */
    unsigned quiet_polls; /* after which nothing more is to come */
    GPtrArray *written;   /* those that are whole */
    char *unfinished;     /* one that is not */
    bool stirring;        /* a state was opened, as RetroArch does before it overwrites one */
};

static void press_clear(struct press *press)
{
    g_ptr_array_unref(press->written);
    g_free(press->unfinished);
}

typedef struct press ra_press;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ra_press, press_clear)

static int max_keep(struct retroarch *ra)
{
    g_autoptr(ra_settings) settings = ra_settings_now(ra);
    return ra_config_number(&settings->config, "savestate_max_keep", 0, EMU_SLOT_MAX, 0);
}

static struct press press_for(struct ra_state_action *action)
{
    return (struct press){
        .action = action,
        .expected = action->selected + ra_slots_advance_on_save(action->sequencer->ra),
        .quiet_polls = QUIET_POLLS,
        .written = g_ptr_array_new_with_free_func(g_free),
    };
}

static struct ra_file_events events_of(const struct ra_state_action *action, const char *path)
{
    g_autofree char *real = ra_places_resolve(action->places, path);
    return ra_watch_events(&action->backup.watch, real);
}

static int slot_of(const struct press *press, const char *path)
{
    int slot = RA_SLOT_TRIAL;
    ra_places_slot_of(press->action->places, path, &slot);
    return slot;
}

/* Slots that are links to one file count once. */
static void add_written(struct press *press, const char *path, GHashTable *index_of)
{
    char *real = ra_places_resolve(press->action->places, path);
    void *index = NULL;
    if (!g_hash_table_lookup_extended(index_of, real, NULL, &index)) {
        g_hash_table_insert(index_of, real, GUINT_TO_POINTER(press->written->len));
        g_ptr_array_add(press->written, g_strdup(path));
        return;
    }
    g_free(real);
    if (slot_of(press, path) == press->expected) {
        g_free(press->written->pdata[GPOINTER_TO_UINT(index)]);
        press->written->pdata[GPOINTER_TO_UINT(index)] = g_strdup(path);
    }
}

static void survey(struct press *press)
{
    struct ra_state_action *action = press->action;
    g_autoptr(GPtrArray) files = ra_places_files(action->places);
    g_autoptr(GHashTable) index_of = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_ptr_array_set_size(press->written, 0);
    g_clear_pointer(&press->unfinished, g_free);
    for (unsigned i = 0; i < files->len; i++) {
        const char *path = files->pdata[i];
        struct ra_file_events events = events_of(action, path);
        if (slot_of(press, path) == RA_SLOT_TRIAL)
            continue;
        press->stirring |= events.opened;
        if (events.written && ra_files_state_is_whole(path))
            add_written(press, path, index_of);
        else if (events.written && !press->unfinished)
            press->unfinished = g_strdup(path);
    }
}

static bool fail_unfinished(const char *path, struct emu_error *err)
{
    return emu_fail(err, ra_files_room(path) == 0 ? EMU_DISK_FULL : EMU_IO,
                    "RetroArch did not finish writing %s, and the game may have run two frames; "
                    "check that the disk has room",
                    path);
}

/* Returns once states are written and no more is, or none was begun within `patience` polls. */
static bool await_states(struct press *press, unsigned patience, struct emu_error *err)
{
    struct ra_sequencer *sequencer = press->action->sequencer;
    struct ra_watch *watch = &press->action->backup.watch;
    int64_t began = loop_now();
    int64_t last_write = began;
    unsigned events = watch->events;
    unsigned writes = watch->writes;
    for (unsigned polls = 0, quiet = 0;; polls++, quiet++) {
        ra_watch_update(watch);
        if (watch->writes != writes) {
            last_write = loop_now();
            quiet = 0;
        }
        if (watch->events != events)
            survey(press);
        events = watch->events;
        writes = watch->writes;

        bool stalled = loop_now() > last_write + 2 * sequencer->ra->memory.timeout;
        bool overdue = loop_now() > began + FINISH_PATIENCE;
        if (press->written->len > 0) {
            if ((quiet >= press->quiet_polls && !press->unfinished) || stalled || overdue)
                return true;
        } else if (press->unfinished) {
            if (stalled)
                return fail_unfinished(press->unfinished, err);
        } else if (polls >= patience && (!press->stirring || overdue)) {
            return true;
        }
        if (!ra_sequencer_do(sequencer, STEP_WAIT, 1, err))
            return false;
    }
}

/* Sets `*begun` if any of the states has a new thumbnail, and `*whole` if that is complete. */
static void survey_thumbnails(const struct press *press, bool *begun, bool *whole)
{
    ra_watch_update(&press->action->backup.watch);
    for (unsigned i = 0; i < press->written->len; i++) {
        g_autofree char *path = g_strconcat(press->written->pdata[i], ".png", NULL);
        if (events_of(press->action, path).written) {
            *begun = true;
            *whole |= ra_files_png_is_whole(path);
        }
    }
}

static bool await_thumbnail(const struct press *press, struct emu_error *err)
{
    struct ra_sequencer *sequencer = press->action->sequencer;
    struct retroarch *ra = sequencer->ra;
    g_autoptr(ra_settings) settings = ra_settings_now(ra);
    bool promised = ra_config_switch(&settings->config, "savestate_thumbnail_enable",
                                     ra_release_of(sequencer->game.version)->thumbnails);
    unsigned patience = promised && !ra->no_thumbnails ? BEGIN_POLLS : 0;
    int64_t deadline = loop_now() + 2 * ra->memory.timeout;
    bool begun = false;
    bool whole = false;
    for (unsigned polls = 0;; polls++) {
        survey_thumbnails(press, &begun, &whole);
        if (whole || (begun ? loop_now() > deadline : polls >= patience))
            break;
        if (!ra_sequencer_do(sequencer, STEP_WAIT, 1, err))
            return false;
    }
    return true;
}

static bool await_files(struct press *press, unsigned patience, struct emu_error *err)
{
    return await_states(press, patience, err) &&
           (press->written->len == 0 || await_thumbnail(press, err));
}

static bool claim(struct ra_state_action *action, const char *path, struct emu_error *err)
{
    g_autofree char *thumbnail = g_strconcat(path, ".png", NULL);
    return ra_backup_claim(&action->backup, path, err) &&
           (!events_of(action, thumbnail).written ||
            ra_backup_claim(&action->backup, thumbnail, err));
}

/* Whether the one file that was written is just what RetroArch would write. */
static bool is_as_expected(const struct press *press)
{
    const struct ra_state_action *action = press->action;
    if (press->written->len != 1 || slot_of(press, press->written->pdata[0]) != press->expected)
        return false;
    const char *path = press->written->pdata[0];
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *real = ra_places_resolve(action->places, path);
    bool existed = g_hash_table_contains(action->backup.journal.copies, real);
    return (!action->places->expected || g_str_equal(folder, action->places->expected)) &&
           (!existed || events_of(action, path).read_first);
}

/* That the key was not heard alone shows only by a short silence, which a tunnel would imitate. */
static bool may_hear_alone(const struct ra_sequencer *sequencer)
{
    g_autoptr(ra_settings) settings = ra_settings_now(sequencer->ra);
    bool likely = sequencer->watched && !sequencer->ra->stepped;
    return ra_release_of(sequencer->game.version)->hears_when_paused &&
           (likely || ra_settings_hardcore(settings));
}

static bool press_in_frames(struct press *press, struct emu_error *err)
{
    struct ra_state_action *action = press->action;
    action->with_frames = true;
    if (!ra_rewind_begin(&action->rewind, action->sequencer->ra, err))
        return false;
    action->ahead = true;
    return ra_sequencer_run(action->sequencer, ra_steps_to_save, err) &&
           await_files(press, BEGIN_POLLS, err);
}

static bool press_key(struct press *press, struct emu_error *err)
{
    struct ra_state_action *action = press->action;
    struct ra_sequencer *sequencer = action->sequencer;
    bool paused = sequencer->state == EMU_STATE_PAUSED;
    if (action->with_frames || (paused && !may_hear_alone(sequencer)))
        return press_in_frames(press, err);
    if (!ra_sequencer_do(sequencer, STEP_PRESS, KEY_SAVE, err) ||
        !await_files(press, paused ? BRIEF_POLLS : BEGIN_POLLS, err))
        return false;
    if (press->written->len > 0 || !paused)
        return true;
    /* The first press may only be late, and then the file is written twice. */
    press->quiet_polls = BRIEF_POLLS;
    return press_in_frames(press, err);
}

static bool press_for_slot(struct press *press, int slot, struct emu_error *err)
{
    struct ra_sequencer *sequencer = press->action->sequencer;
    if (slot >= 0 && !ra_sequencer_try_command(sequencer, WIRE_SAVE_SLOT, slot, &press->named, err))
        return false;
    press->expected = press->named ? slot : press->expected;
    if (!(press->named ? await_files(press, BEGIN_POLLS, err) : press_key(press, err)))
        return false;
    return press->written->len > 0 ||
           ra_sequencer_ignored(sequencer, RA_ASKED_SAVE, "write a state", err);
}

static char *copy_for(const struct ra_state_action *action, const char *kind, unsigned index)
{
    g_autofree char *name = g_strdup_printf("%s-%u", kind, index);
    return ra_backup_scratch(&action->backup, name);
}

/* Only the action's first save is of the frame that the user meant. */
static bool copy_written(void *data, struct emu_error *err)
{
    const struct press *press = data;
    for (unsigned i = 0; !press->action->state && i < press->written->len; i++) {
        g_autofree char *copy = copy_for(press->action, "state", i);
        g_autofree char *picture = g_strconcat(press->written->pdata[i], ".png", NULL);
        g_autofree char *picture_copy = copy_for(press->action, "thumbnail", i);
        if (!ra_files_copy(press->written->pdata[i], copy, 0, err))
            return false;
        unlink(picture_copy);
        if (events_of(press->action, picture).written)
            ra_files_copy(picture, picture_copy, 0, NULL);
        ra_watch_update(&press->action->backup.watch);
        if (!events_of(press->action, press->written->pdata[i]).written ||
            !ra_files_state_is_whole(copy))
            return emu_fail(err, EMU_BUSY, "another program replaced %s meanwhile; try again",
                            (char *)press->written->pdata[i]);
    }
    return true;
}

/* A second save writes the same file as the first, or with an automatic index the next. */
static bool find_pair(const struct press *first, const struct press *second, unsigned *index,
                      const char **last)
{
    int keep = max_keep(first->action->sequencer->ra);
    for (int distance = 0; distance <= 1; distance++) {
        for (*index = 0; *index < first->written->len; ++*index) {
            const char *path = first->written->pdata[*index];
            int slot = slot_of(first, path) + distance;
            int wrapped = distance > 0 && keep > 0 && slot > keep ? 0 : slot;
            for (unsigned i = 0; i < second->written->len; i++) {
                *last = second->written->pdata[i];
                int found = slot_of(second, *last);
                g_autofree char *beside = ra_places_slot_path(first->action->places, path, found);
                if ((found == slot || found == wrapped) && g_str_equal(beside, *last))
                    return true;
            }
        }
    }
    return false;
}

static bool take_result(struct press *press, unsigned index, const char *last,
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
    action->sequencer->ra->no_thumbnails = !events_of(action, thumbnail).written;
    g_free(action->saved);
    action->saved = g_strdup(press->written->pdata[index]);
    if (!press->named)
        action->selected = slot_of(press, last);
    return claim(action, action->saved, err) && claim(action, last, err) &&
           ra_backup_answered(&action->backup, err);
}

static GPtrArray *new_thumbnails(const struct press *press)
{
    GPtrArray *thumbnails = g_ptr_array_new_with_free_func(g_free);
    for (unsigned i = 0; i < press->written->len; i++) {
        g_autofree char *path = g_strconcat(press->written->pdata[i], ".png", NULL);
        bool is_new = events_of(press->action, path).written;
        g_ptr_array_add(thumbnails, is_new ? g_steal_pointer(&path) : NULL);
    }
    return thumbnails;
}

/* Where a file is not as expected, the player has moved the slot, or another program has written
 * it. Another save tells. If the two have no file in common, the first was not even heard. */
static bool identify(struct press *press, int slot, struct emu_error *err)
{
    struct ra_state_action *action = press->action;
    for (unsigned tries = 0; tries < IDENTIFY_TRIES; tries++) {
        if (!work_run(action->sequencer->ra->loop, copy_written, press, err))
            return false;
        if (is_as_expected(press))
            return take_result(press, 0, press->written->pdata[0], err);

        bool has_left_the_frame = action->ahead && !action->state;
        g_autoptr(GPtrArray) thumbnails = new_thumbnails(press);
        g_auto(ra_press) next = press_for(action);
        ra_watch_restart(&action->backup.watch);
        if (!press_for_slot(&next, slot, err))
            return false;
        unsigned index = 0;
        const char *last = NULL;
        if (find_pair(press, &next, &index, &last)) {
            const char *thumbnail = thumbnails->pdata[index];
            return (!thumbnail || ra_backup_claim(&action->backup, thumbnail, err)) &&
                   take_result(press, index, last, err);
        }
        if (has_left_the_frame)
            break;
        struct press older = *press;
        *press = next;
        next = older;
    }
    return emu_fail(err, EMU_BUSY,
                    "another program writes this game's states, or the slot was moved during the "
                    "save; try again");
}

bool ra_saving_save(struct ra_state_action *action, int slot, struct emu_error *err)
{
    g_auto(ra_press) press = press_for(action);
    if (!ra_backup_prepare(&action->backup, press.expected, err) ||
        !press_for_slot(&press, slot, err) || !identify(&press, slot, err))
        return false;
    if (press.named)
        return true;

    /* An index that has wrapped round to 0 does not tell where it was. */
    int goal = slot_of(&press, action->saved);
    bool advanced = goal != action->selected || ra_slots_advance_on_save(action->sequencer->ra);
    if (advanced && slot != EMU_SLOT_CURRENT && goal > 0)
        goal--;
    return ra_slots_move(action->sequencer, &action->selected, goal, action->with_frames, err);
}

/* No second save can be made here. What is not as expected is left to the guardian, which keeps a
 * copy of what it removes. */
static bool try_keys(struct ra_state_action *action, bool in_frames, bool *heard,
                     struct emu_error *err)
{
    struct ra_sequencer *sequencer = action->sequencer;
    g_auto(ra_press) press = press_for(action);
    /* RetroArch takes the slot key first, so an automatic index ends where it was. */
    bool undoes_index = press.expected != action->selected && action->selected >= 0;
    unsigned keys = KEY_SAVE | (undoes_index ? KEY_SLOT_MINUS : 0);
    const struct ra_step alone[] = {{STEP_PRESS, keys}, {STEP_END, 0}};
    const struct ra_step with_frames[] = {
        {STEP_PRESS, KEY_ADVANCE | keys}, {STEP_PRESS, KEY_ADVANCE}, {STEP_END, 0}};
    press.expected -= undoes_index;
    if (!ra_backup_prepare(&action->backup, press.expected, err) ||
        !ra_sequencer_run(sequencer, in_frames ? with_frames : alone, err) ||
        !await_files(&press, in_frames ? BEGIN_POLLS : BRIEF_POLLS, err))
        return false;
    *heard = press.written->len > 0;
    if (press.written->len == 1)
        action->selected = slot_of(&press, press.written->pdata[0]);
    if (!is_as_expected(&press))
        return true;
    return claim(action, press.written->pdata[0], err) && ra_backup_answered(&action->backup, err);
}

bool ra_saving_try_alone(struct ra_state_action *action, bool *heard, struct emu_error *err)
{
    return try_keys(action, false, heard, err);
}

bool ra_saving_try_in_frames(struct ra_state_action *action, bool *heard, struct emu_error *err)
{
    return try_keys(action, true, heard, err);
}
