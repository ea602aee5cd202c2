#include "backends/retroarch/states/state_watch.h"

#include "backends/retroarch/input/releases.h"
#include "backends/retroarch/setup/config.h"
#include "backends/retroarch/states/files.h"

#include <errno.h>
#include <sys/inotify.h>
#include <unistd.h>

/* A background task begins within a few polls, and may then take long over a large state. */
#define BEGIN_POLLS 100
#define FINISH_PATIENCE (15 * SECONDS)
#define APPLY_POLLS 3

/* RetroArch's opening and closing of some files. */
struct reading {
    int inotify;
    GArray *watches;
    int opens, closes;
};

static void take_events(struct reading *reading)
{
    /* Events on a watched file carry no name. */
    for (struct inotify_event event;
         read(reading->inotify, &event, sizeof event) == sizeof event;) {
        reading->opens += (event.mask & IN_OPEN) != 0;
        reading->closes += (event.mask & IN_CLOSE_NOWRITE) != 0;
    }
}

/* Needs reading_end even after a failure. */
static bool reading_begin(struct reading *reading, struct retroarch *ra, char *const *paths,
                          size_t count, struct emu_error *err)
{
    *reading = (struct reading){.watches = g_array_new(FALSE, FALSE, sizeof(int))};
    if (ra->inotify < 0)
        ra->inotify = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    if (ra->inotify < 0)
        return emu_fail_errno(err, errno, "cannot use inotify, by which a load is confirmed");
    reading->inotify = ra->inotify;
    take_events(&(struct reading){.inotify = ra->inotify});
    for (size_t i = 0; i < count; i++) {
        int watch = inotify_add_watch(ra->inotify, paths[i], IN_OPEN | IN_CLOSE_NOWRITE);
        if (watch < 0)
            return emu_fail_errno(err, errno, "cannot watch %s", paths[i]);
        g_array_append_val(reading->watches, watch);
    }
    return true;
}

static void reading_end(struct reading *reading)
{
    for (unsigned i = 0; i < reading->watches->len; i++)
        inotify_rm_watch(reading->inotify, g_array_index(reading->watches, int, i));
    g_array_unref(reading->watches);
}

/* Each file's modification time. */
static GHashTable *note_times(const GPtrArray *paths)
{
    GHashTable *times = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (unsigned i = 0; i < paths->len; i++) {
        int64_t modified = files_modified(paths->pdata[i]);
        g_hash_table_insert(times, g_strdup(paths->pdata[i]),
                            g_memdup2(&modified, sizeof modified));
    }
    return times;
}

static bool was_written(GHashTable *times, const char *path)
{
    const int64_t *before = g_hash_table_lookup(times, path);
    return files_modified(path) != (before ? *before : -1);
}

static char *find_written_state(GHashTable *times, const char *folder, const char *game)
{
    g_autoptr(GPtrArray) paths = files_of_states(folder, game);
    for (unsigned i = 0; i < paths->len; i++) {
        int slot = 0;
        if (files_slot_of(paths->pdata[i], game, &slot) && was_written(times, paths->pdata[i]))
            return g_strdup(paths->pdata[i]);
    }
    return NULL;
}

static bool wait_until_whole(struct sequencer *sequencer, const char *path,
                             bool (*is_whole)(const char *path), struct emu_error *err)
{
    for (int64_t written = files_modified(path), since = loop_now(); !is_whole(path);) {
        if (files_modified(path) != written) {
            written = files_modified(path);
            since = loop_now();
        }
        if (loop_now() > since + 2 * sequencer->ra->memory.timeout)
            return emu_fail(err, files_room(path) == 0 ? EMU_DISK_FULL : EMU_IO,
                            "RetroArch did not finish writing %s, and the game may have run two "
                            "frames; check that the disk has room",
                            path);
        if (!sequencer_do(sequencer, STEP_WAIT, 1, err))
            return false;
    }
    return true;
}

static bool wait_for_thumbnail(struct sequencer *sequencer, GHashTable *times, const char *state,
                               struct emu_error *err)
{
    struct retroarch *ra = sequencer->ra;
    g_autoptr(ra_config) config = config_load(ra->options, &ra->address, NULL);
    bool expected = release_of(sequencer->game.version)->thumbnails;
    if (config)
        expected = config_switch(config, "savestate_thumbnail_enable", expected);

    g_autofree char *path = g_strconcat(state, ".png", NULL);
    unsigned patience = expected && !ra->no_thumbnails ? BEGIN_POLLS : APPLY_POLLS;
    for (unsigned polls = 0; polls < patience && !was_written(times, path); polls++) {
        if (!sequencer_do(sequencer, STEP_WAIT, 1, err))
            return false;
    }
    ra->no_thumbnails = expected && !was_written(times, path);
    return !was_written(times, path) || wait_until_whole(sequencer, path, files_png_is_whole, err);
}

/* RetroArch first reads the file that it will replace, for its undo, and that can take long. */
static char *save_watched(struct sequencer *sequencer, const char *folder, int slot, bool *named,
                          GHashTable *times, struct reading *reading, struct emu_error *err)
{
    if ((slot >= 0 && !sequencer_try_command(sequencer, WIRE_SAVE_SLOT, slot, named, err)) ||
        (!*named && !sequencer_run(sequencer, steps_to_save, err)))
        return NULL;

    int64_t deadline = loop_now() + FINISH_PATIENCE;
    for (unsigned polls = 0; polls < BEGIN_POLLS || (reading->opens > 0 && loop_now() < deadline);
         polls++) {
        char *path = find_written_state(times, folder, sequencer->game.game);
        if (path || !sequencer_do(sequencer, STEP_WAIT, 1, err))
            return path;
        take_events(reading);
    }
    emu_fail(err, EMU_TIMEOUT,
             "RetroArch wrote no state to %s, and the game may have run two frames; close its menu "
             "if that is open and try again, or check that the core supports states",
             folder);
    return NULL;
}

char *observe_save(struct sequencer *sequencer, const char *folder, int slot, bool *named,
                   struct emu_error *err)
{
    g_autoptr(GPtrArray) paths = files_of_states(folder, sequencer->game.game);
    g_autoptr(GHashTable) times = note_times(paths);
    struct reading reading;
    *named = false;
    reading_begin(&reading, sequencer->ra, (char *const *)paths->pdata, paths->len, NULL);
    g_autofree char *path = save_watched(sequencer, folder, slot, named, times, &reading, err);
    reading_end(&reading);
    if (path && wait_until_whole(sequencer, path, files_state_is_whole, err) &&
        wait_for_thumbnail(sequencer, times, path, err))
        return g_steal_pointer(&path);
    /* Whatever went wrong, the file may yet be written. */
    sequencer->fate_unknown = true;
    return NULL;
}

static enum load_outcome load_watched(struct sequencer *sequencer, int slot,
                                      struct reading *reading, struct emu_error *err)
{
    bool known = true;
    if (slot >= 0 ? !sequencer_try_command(sequencer, WIRE_LOAD_SLOT, slot, &known, err)
                  : !sequencer_run(sequencer, steps_to_load, err))
        return LOAD_FAILED;
    if (!known)
        return LOAD_UNKNOWN_COMMAND;

    /* The state is applied between two polls after its file is closed. */
    int64_t deadline = loop_now() + FINISH_PATIENCE;
    for (unsigned polls = 0, quiet = 0; quiet < APPLY_POLLS; polls++) {
        int opens = reading->opens;
        take_events(reading);
        quiet = opens > 0 && opens == reading->opens && reading->closes >= opens ? quiet + 1 : 0;
        if (reading->opens == 0 && polls == BEGIN_POLLS)
            return LOAD_NOT_OPENED;
        if (loop_now() > deadline) {
            emu_fail(err, EMU_TIMEOUT, "RetroArch did not finish reading the state");
            return LOAD_FAILED;
        }
        if (!sequencer_do(sequencer, STEP_WAIT, 1, err))
            return LOAD_FAILED;
    }
    return LOAD_DONE;
}

enum load_outcome observe_load(struct sequencer *sequencer, int slot, char *const *paths,
                               size_t count, struct emu_error *err)
{
    struct reading reading;
    enum load_outcome outcome = LOAD_FAILED;
    if (reading_begin(&reading, sequencer->ra, paths, count, err))
        outcome = load_watched(sequencer, slot, &reading, err);
    reading_end(&reading);
    return outcome;
}
