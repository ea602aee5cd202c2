#include "backends/retroarch/states/state_backup.h"

#include "backends/retroarch/states/files.h"
#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* Past this, files are only moved away: still safe, but missing until the shelter closes. */
#define COPY_BUDGET ((uint64_t)64 * 1024 * 1024)
/* What the work in a shelter may write: a state, its thumbnail, and two copies to load from. */
#define WORKING_FILES 4
#define LOCK_PATIENCE (5 * SECONDS)

/* The guardian waits this long for a stopped RetroArch, then for its write to begin and to end. */
#define GUARD_PATIENCE (600 * SECONDS)
#define GUARD_GRACE (700 * MILLISECONDS)
#define GUARD_WRITE_TRIES 8

/* Present once every file is held: from then on, a state with no held twin is RetroArch's answer
 * to our key press. Its age tells a later recovery what the player has saved since. */
#define READY ".ready"
#define OURS_WITHIN (30 * SECONDS)

static char *held_folder(const char *folder, const char *game)
{
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA1, game, -1);
    return g_strdup_printf("%s/.emufs-held-%.12s", folder, hash);
}

bool shelter_exists(const char *folder, const char *game)
{
    g_autofree char *held = held_folder(folder, game);
    return g_file_test(held, G_FILE_TEST_IS_DIR);
}

/* A held file's name is its sub-folder, escaped, then '=' and what follows the game's name. */
char *shelter_place_of(const struct shelter *shelter, const char *path)
{
    const char *relative = path + strlen(shelter->folder) + 1;
    const char *name = strrchr(path, '/') + 1;
    g_autofree char *below = g_strndup(relative, (size_t)(name - relative));
    g_autofree char *escaped = g_uri_escape_string(below, " ()", TRUE);
    return g_strdup_printf("%s/%s=%s", shelter->held, escaped, name + strlen(shelter->game));
}

static char *home_of(const struct shelter *shelter, const char *name)
{
    const char *suffix = strchr(name, '=');
    g_autofree char *below = suffix ? g_uri_unescape_segment(name, suffix, NULL) : NULL;
    return below ? g_strdup_printf("%s/%s%s%s", shelter->folder, below, shelter->game, suffix + 1)
                 : NULL;
}

char *shelter_scratch(const struct shelter *shelter, const char *name)
{
    return g_build_filename(shelter->held, name, NULL);
}

/* After a crash of both processes, what was written may be the player's own. It stays if it came
 * well after our press, and is otherwise put aside under another name. Returns whether it stays. */
static bool spare_if_players(const char *path, int64_t ready_time)
{
    int64_t modified = files_modified(path);
    if (modified > ready_time + OURS_WITHIN)
        return true;
    if (modified >= ready_time) {
        g_autofree char *aside = g_strconcat(path, ".emufs-displaced", NULL);
        return rename(path, aside) != 0;
    }
    return false;
}

static void remove_new_states(const struct shelter *shelter, int64_t ready_time, bool stale)
{
    g_autoptr(GPtrArray) states = files_of_states(shelter->folder, shelter->game);
    for (unsigned i = 0; i < states->len; i++) {
        const char *path = states->pdata[i];
        g_autofree char *twin = shelter_place_of(shelter, path);
        struct stat info;
        if (lstat(twin, &info) == 0)
            continue;
        if (stale)
            spare_if_players(path, ready_time);
        else
            unlink(path);
    }
}

/* Empties the hidden folder. It can be stopped anywhere and run again. */
static bool restore(const struct shelter *shelter, bool stale, struct emu_error *err)
{
    g_autofree char *ready = shelter_scratch(shelter, READY);
    int64_t ready_time = files_modified(ready);
    if (ready_time >= 0)
        remove_new_states(shelter, ready_time, stale);
    else
        ready_time = files_modified(shelter->held);
    unlink(ready);

    bool ok = true;
    g_autoptr(GDir) dir = g_dir_open(shelter->held, 0, NULL);
    for (const char *name; dir && (name = g_dir_read_name(dir));) {
        g_autofree char *path = shelter_scratch(shelter, name);
        g_autofree char *home = home_of(shelter, name);
        if (!home || (stale && spare_if_players(home, ready_time)))
            unlink(path);
        else if (rename(path, home) != 0)
            ok = emu_fail_errno(err, errno, "cannot move %s back to %s", path, home);
    }
    return ok;
}

static bool states_are_whole(const struct shelter *shelter)
{
    g_autofree char *ready = shelter_scratch(shelter, READY);
    g_autoptr(GPtrArray) states = files_of_states(shelter->folder, shelter->game);
    for (unsigned i = 0; i < states->len; i++) {
        const char *path = states->pdata[i];
        if (files_modified(path) >= files_modified(ready) && !files_state_is_whole(path) &&
            !files_png_is_whole(path))
            return false;
    }
    return true;
}

struct vigil {
    const struct shelter *shelter;
    struct loop *loop;
};

/* An answer shows that RetroArch has taken any press that was still in its queue. */
static void wait_for_retroarch(void *data)
{
    const struct vigil *vigil = data;
    struct link *link = link_new(vigil->loop, &vigil->shelter->ra->address, GUARD_PATIENCE, NULL);
    if (link)
        ra_ping(link, NULL);
    unsigned tries = 0;
    do
        task_sleep(vigil->loop, GUARD_GRACE, NULL);
    while (!states_are_whole(vigil->shelter) && ++tries < GUARD_WRITE_TRIES);
}

static _Noreturn void guard(const struct shelter *shelter, int line)
{
    /* The guardian must outlive us, and keep neither our mount nor our turn nor our pipes open. */
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    unsigned low = (unsigned)MIN(line, shelter->lock);
    unsigned high = (unsigned)MAX(line, shelter->lock);
    for (unsigned fd = 0; fd < high; fd++) {
        if (fd != low)
            close((int)fd);
    }
    closefrom((int)high + 1);

    char word = 0;
    if (read(line, &word, 1) != 1) {
        struct vigil vigil = {shelter, loop_new()};
        loop_run(vigil.loop, wait_for_retroarch, &vigil);
        restore(shelter, false, NULL);
        rmdir(shelter->held);
    }
    _exit(0);
}

static bool start_guardian(struct shelter *shelter, struct emu_error *err)
{
    int line[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, line) != 0)
        return emu_fail_errno(err, errno, "cannot guard the state files");
    pid_t child = fork();
    if (child == 0) {
        setsid();
        pid_t guardian = fork();
        if (guardian == 0)
            guard(shelter, line[1]);
        _exit(guardian < 0);
    }
    close(line[1]);
    shelter->guardian = line[0];
    int status = 0;
    if (child > 0)
        waitpid(child, &status, 0);
    return (child > 0 && status == 0) ||
           emu_fail(err, EMU_IO, "cannot start a process to guard the state files");
}

static bool lock(struct shelter *shelter, struct emu_error *err)
{
    for (int64_t deadline = loop_now() + LOCK_PATIENCE; loop_now() < deadline;) {
        if (mkdir(shelter->held, 0777) != 0 && errno != EEXIST)
            return emu_fail_errno(err, errno, "cannot keep the other slots safe in %s",
                                  shelter->folder);
        int fd = open(shelter->held, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
        struct stat info;
        if (fd >= 0 && flock(fd, LOCK_EX | LOCK_NB) == 0 && fstat(fd, &info) == 0 &&
            info.st_nlink > 0) {
            shelter->lock = fd;
            return true;
        }
        if (fd >= 0)
            close(fd);
        if (!task_sleep(shelter->ra->loop, 20 * MILLISECONDS, err))
            return false;
    }
    return emu_fail(err, EMU_BUSY, "an earlier save of this game is still open; try again shortly");
}

/* A save that fails for want of room has run frames that nothing can undo, so it is not begun. */
static bool budget_copies(const struct shelter *shelter, const GPtrArray *states, uint64_t *budget,
                          struct emu_error *err)
{
    uint64_t largest = 1;
    for (unsigned i = 0; i < states->len; i++) {
        uint64_t size = files_footprint(states->pdata[i]);
        largest = MAX(largest, size);
    }
    uint64_t room = files_room(shelter->folder);
    if (room < largest)
        return emu_fail(err, EMU_DISK_FULL,
                        "the disk of %s has no room for the state that this action saves; free "
                        "some space",
                        shelter->folder);
    uint64_t spare = room / WORKING_FILES > largest ? room - WORKING_FILES * largest : 0;
    *budget = MIN(COPY_BUDGET, spare / 2);
    return true;
}

static bool hold_all(const struct shelter *shelter, struct emu_error *err)
{
    g_autoptr(GPtrArray) states = files_of_states(shelter->folder, shelter->game);
    g_autofree char *draft = shelter_scratch(shelter, ".draft");
    g_autofree char *copy = shelter_scratch(shelter, ".copy");
    uint64_t budget = 0;
    uint64_t copied = 0;
    if (!budget_copies(shelter, states, &budget, err))
        return false;
    for (unsigned i = 0; i < states->len; i++) {
        const char *path = states->pdata[i];
        g_autofree char *place = shelter_place_of(shelter, path);
        copied += files_footprint(path);
        bool has_copy = copied <= budget && files_copy(path, draft, copy, NULL);
        if (rename(path, place) != 0 || (has_copy && rename(copy, path) != 0))
            return emu_fail_errno(err, errno, "cannot keep %s safe", path);
    }
    g_autofree char *ready = shelter_scratch(shelter, READY);
    return file_write_unsynced(ready, "", 0, err);
}

bool shelter_open(struct shelter *shelter, struct retroarch *ra, const char *folder,
                  const char *game, struct emu_error *err)
{
    *shelter = (struct shelter){
        .ra = ra,
        .folder = g_strdup(folder),
        .game = g_strdup(game),
        .held = held_folder(folder, game),
        .lock = -1,
        .guardian = -1,
    };
    return lock(shelter, err) && restore(shelter, true, err) && start_guardian(shelter, err) &&
           hold_all(shelter, err);
}

bool shelter_close(struct shelter *shelter, bool settled, struct emu_error *err)
{
    bool ok = true;
    if (shelter->guardian >= 0) {
        if (settled) {
            ok = restore(shelter, false, err);
            rmdir(shelter->held);
            send(shelter->guardian, "", 1, MSG_NOSIGNAL);
        }
        close(shelter->guardian);
    }
    if (shelter->lock >= 0)
        close(shelter->lock);
    g_free(shelter->folder);
    g_free(shelter->game);
    g_free(shelter->held);
    return ok;
}
