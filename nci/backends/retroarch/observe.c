#include "backends/retroarch/observe.h"

#include "backends/retroarch/config.h"
#include "backends/retroarch/files.h"
#include "backends/retroarch/releases.h"

#include <errno.h>
#include <sys/inotify.h>
#include <unistd.h>

/* A background task begins within a few polls, and may then take long over a large state. */
#define BEGIN_POLLS 100
#define FINISH_PATIENCE (15 * SECONDS)
#define APPLY_POLLS 3

/* Each file's modification time. */
static GHashTable *note_times(const char *folder, const char *game)
{
    GHashTable *times = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GPtrArray) paths = files_of_states(folder, game);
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
            return emu_fail(err, EMU_IO, "RetroArch did not finish writing %s; is the disk full?",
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

char *observe_save(struct sequencer *sequencer, const char *folder, int slot, bool *named,
                   struct emu_error *err)
{
    const char *game = sequencer->game.game;
    g_autoptr(GHashTable) times = note_times(folder, game);
    *named = false;
    if ((slot >= 0 && !sequencer_try_command(sequencer, WIRE_SAVE_SLOT, slot, named, err)) ||
        (!*named && !sequencer_run(sequencer, release_of(sequencer->game.version)->save, err)))
        return NULL;

    g_autofree char *path = NULL;
    bool ok = true;
    for (unsigned polls = 0; ok && !(path = find_written_state(times, folder, game)); polls++) {
        if (polls == BEGIN_POLLS) {
            emu_fail(err, EMU_TIMEOUT,
                     "RetroArch wrote no state to %s; close its menu if that is open, and check "
                     "that the core supports states and that they are saved there",
                     folder);
            return NULL;
        }
        ok = sequencer_do(sequencer, STEP_WAIT, 1, err);
    }
    if (ok && wait_until_whole(sequencer, path, files_state_is_whole, err) &&
        wait_for_thumbnail(sequencer, times, path, err))
        return g_steal_pointer(&path);
    sequencer->fate_unknown |= err && err->code == EMU_TIMEOUT;
    return NULL;
}

struct reading {
    int opens, closes;
};

static void take_events(int inotify, struct reading *reading)
{
    /* Events on a watched file carry no name. */
    for (struct inotify_event event; read(inotify, &event, sizeof event) == sizeof event;) {
        reading->opens += (event.mask & IN_OPEN) != 0;
        reading->closes += (event.mask & IN_CLOSE_NOWRITE) != 0;
    }
}

static enum load_outcome load_watched(struct sequencer *sequencer, int slot, struct emu_error *err)
{
    bool known = true;
    if (slot >= 0 ? !sequencer_try_command(sequencer, WIRE_LOAD_SLOT, slot, &known, err)
                  : !sequencer_run(sequencer, release_of(sequencer->game.version)->load, err))
        return LOAD_FAILED;
    if (!known)
        return LOAD_UNKNOWN_COMMAND;

    /* The state is applied between two polls after its file is closed. */
    struct reading reading = {0};
    int64_t deadline = loop_now() + FINISH_PATIENCE;
    for (unsigned polls = 0, quiet = 0; quiet < APPLY_POLLS; polls++) {
        int opens = reading.opens;
        take_events(sequencer->ra->inotify, &reading);
        quiet = opens > 0 && opens == reading.opens && reading.closes >= opens ? quiet + 1 : 0;
        if (reading.opens == 0 && polls == BEGIN_POLLS)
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
    struct retroarch *ra = sequencer->ra;
    if (ra->inotify < 0)
        ra->inotify = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    take_events(ra->inotify, &(struct reading){0});

    g_autofree int *watches = g_new(int, count);
    size_t watched = 0;
    while (watched < count && (watches[watched] = inotify_add_watch(
                                   ra->inotify, paths[watched], IN_OPEN | IN_CLOSE_NOWRITE)) >= 0)
        watched++;

    enum load_outcome outcome = LOAD_FAILED;
    if (watched < count)
        emu_fail_errno(err, errno, "cannot watch %s", paths[watched]);
    else
        outcome = load_watched(sequencer, slot, err);
    while (watched > 0)
        inotify_rm_watch(ra->inotify, watches[--watched]);
    return outcome;
}
