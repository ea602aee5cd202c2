#include "backends/retroarch/states/save_press.h"

#include "backends/common/saved_files.h"
#include "backends/retroarch/states/slots.h"

#include <sys/stat.h>

#define QUIET_POLLS 3
#define FINISH_PATIENCE (15 * SECONDS)

void ra_press_clear(struct ra_press *press)
{
    g_ptr_array_unref(press->written);
    g_free(press->unfinished);
}

struct ra_press ra_press_new(struct ra_state_action *action)
{
    return (struct ra_press){
        .action = action,
        .expected = action->selected + ra_slots_advance_on_save(action->sequencer->ra),
        .bytes_written = ra_process_bytes_written(&action->sequencer->ra->process),
        .quiet_polls = QUIET_POLLS,
        .written = g_ptr_array_new_with_free_func(g_free),
    };
}

struct ra_file_events ra_press_events(const struct ra_state_action *action, const char *path)
{
    g_autofree char *real = ra_places_resolve(action->places, path);
    return ra_watch_events(&action->backup.watch, real);
}

int ra_press_slot_of(const struct ra_press *press, const char *path)
{
    int slot = RA_NOT_A_SLOT;
    ra_places_slot_of(press->action->places, path, &slot);
    return slot;
}

/* Slots that are links to one file count once. */
static void add_written(struct ra_press *press, const char *path, GHashTable *index_of)
{
    char *real = ra_places_resolve(press->action->places, path);
    void *index = NULL;
    if (!g_hash_table_lookup_extended(index_of, real, NULL, &index)) {
        g_hash_table_insert(index_of, real, GUINT_TO_POINTER(press->written->len));
        g_ptr_array_add(press->written, g_strdup(path));
        return;
    }
    g_free(real);
    if (ra_press_slot_of(press, path) == press->expected) {
        g_free(press->written->pdata[GPOINTER_TO_UINT(index)]);
        press->written->pdata[GPOINTER_TO_UINT(index)] = g_strdup(path);
    }
}

static void survey(struct ra_press *press)
{
    struct ra_state_action *action = press->action;
    g_autoptr(GPtrArray) files = ra_places_files(action->places);
    g_autoptr(GHashTable) index_of = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_ptr_array_set_size(press->written, 0);
    g_clear_pointer(&press->unfinished, g_free);
    for (unsigned i = 0; i < files->len; i++) {
        const char *path = files->pdata[i];
        struct ra_file_events events = ra_press_events(action, path);
        if (ra_press_slot_of(press, path) == RA_NOT_A_SLOT)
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
static bool await_states(struct ra_press *press, unsigned patience, struct emu_error *err)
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
static void survey_thumbnails(const struct ra_press *press, bool *begun, bool *whole)
{
    ra_watch_update(&press->action->backup.watch);
    for (unsigned i = 0; i < press->written->len; i++) {
        g_autofree char *path = g_strconcat(press->written->pdata[i], ".png", NULL);
        if (ra_press_events(press->action, path).written) {
            *begun = true;
            *whole |= ra_files_png_is_whole(path);
        }
    }
}

static bool await_thumbnail(const struct ra_press *press, struct emu_error *err)
{
    struct ra_sequencer *sequencer = press->action->sequencer;
    struct retroarch *ra = sequencer->ra;
    g_autoptr(ra_settings) settings = ra_settings_now(ra);
    bool promised = ra_config_switch(&settings->config, "savestate_thumbnail_enable",
                                     ra_release_of(sequencer->game.version)->thumbnails);
    unsigned patience = promised && !ra->no_thumbnails ? RA_PRESS_PATIENCE : 0;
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

bool ra_press_await(struct ra_press *press, unsigned patience, struct emu_error *err)
{
    return await_states(press, patience, err) &&
           (press->written->len == 0 || await_thumbnail(press, err));
}

/* Another program's write to an empty slot looks just like RetroArch's. */
static bool was_written_by_retroarch(const struct ra_press *press, const char *real)
{
    struct stat info;
    uint64_t now = ra_process_bytes_written(&press->action->sequencer->ra->process);
    return stat(real, &info) == 0 && now >= press->bytes_written + (uint64_t)info.st_size;
}

bool ra_press_is_as_expected(const struct ra_press *press)
{
    const struct ra_state_action *action = press->action;
    if (press->written->len != 1 ||
        ra_press_slot_of(press, press->written->pdata[0]) != press->expected)
        return false;
    const char *path = press->written->pdata[0];
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *real = ra_places_resolve(action->places, path);
    bool existed = g_hash_table_contains(action->backup.journal.copies, real);
    if (action->places->expected && !g_str_equal(folder, action->places->expected))
        return false;
    if (existed)
        return ra_press_events(action, path).read_first;
    return press->named || was_written_by_retroarch(press, real);
}
