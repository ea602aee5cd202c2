#include "backends/retroarch/states/guardian.h"

#include "backends/retroarch/states/put_back.h"

#include <errno.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* It waits this long for a stopped RetroArch, then for its write to begin and to end. */
#define PATIENCE (600 * SECONDS)
#define GRACE (700 * MILLISECONDS)
#define WRITE_TRIES 8

struct vigil {
    const struct sockaddr_in *address;
    const struct ra_places *places;
    const struct ra_backup_folder *folder;
    struct ra_watch watch;
    int line;
    struct loop *loop;
};

static bool is_being_written(struct vigil *vigil)
{
    ra_watch_update(&vigil->watch);
    g_autoptr(GPtrArray) files = ra_places_files(vigil->places);
    for (unsigned i = 0; i < files->len; i++) {
        g_autofree char *real = ra_places_resolve(vigil->places, files->pdata[i]);
        if (ra_watch_events(&vigil->watch, real).busy)
            return true;
    }
    return false;
}

/* An answer shows that RetroArch has taken any press that was still in its queue. */
static void wait_for_retroarch(void *data)
{
    struct vigil *vigil = data;
    struct ra_link *link = ra_link_new(vigil->loop, vigil->address, PATIENCE, NULL);
    if (link)
        ra_ping(link, NULL);
    unsigned tries = 0;
    do
        task_sleep(vigil->loop, GRACE, NULL);
    while (is_being_written(vigil) && ++tries < WRITE_TRIES);
}

/* The guardian must outlive us, and keep neither our mount nor our turn nor our pipes open. */
static void keep_only(const struct vigil *vigil)
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    int highest = MAX(MAX(vigil->line, vigil->folder->lock), vigil->watch.inotify);
    for (int fd = 0; fd < highest; fd++) {
        if (fd != vigil->line && fd != vigil->folder->lock && fd != vigil->watch.inotify)
            close(fd);
    }
    closefrom(highest + 1);
}

static _Noreturn void guard(struct vigil *vigil)
{
    keep_only(vigil);
    char word = 0;
    if (write(vigil->line, &word, 1) == 1 && read(vigil->line, &word, 1) == 1)
        _exit(0);
    struct ra_journal journal;
    ra_journal_init(&journal, vigil->folder->path);
    if (ra_journal_read(&journal, NULL)) {
        vigil->loop = loop_new();
        loop_run(vigil->loop, wait_for_retroarch, vigil);
        ra_put_back(&journal, vigil->places, &vigil->watch, NULL);
    }
    if (!ra_journal_exists(vigil->folder->path))
        ra_backup_folder_tidy(vigil->folder, NULL);
    _exit(0);
}

/* Returns once the guardian has let go of our descriptors, some of which are locks. */
static bool spawn(struct vigil *vigil, int own_end)
{
    pid_t child = fork();
    if (child == 0) {
        setsid();
        if (fork() == 0)
            guard(vigil);
        _exit(0);
    }
    close(vigil->line);
    if (child > 0)
        waitpid(child, NULL, 0);
    char word = 0;
    return read(own_end, &word, 1) == 1;
}

int ra_guardian_start(const struct retroarch *ra, const struct ra_places *places,
                      const struct ra_backup_folder *folder, struct emu_error *err)
{
    struct vigil vigil = {.address = &ra->address, .places = places, .folder = folder};
    int line[2] = {-1, -1};
    int inotify = -1;
    bool ok = ra_watch_begin(&vigil.watch, &inotify, places, err);
    if (ok && socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, line) != 0)
        ok = emu_fail_errno(err, errno, "cannot guard the player's files");
    vigil.line = line[1];
    if (ok && !spawn(&vigil, line[0])) {
        close(line[0]);
        ok = emu_fail(err, EMU_IO, "cannot start a process to guard the player's files");
    }
    ra_watch_abandon(&vigil.watch);
    if (inotify >= 0)
        close(inotify);
    return ok ? line[0] : -1;
}

void ra_guardian_end(int guardian, bool done)
{
    if (done)
        send(guardian, "", 1, MSG_NOSIGNAL);
    close(guardian);
}
