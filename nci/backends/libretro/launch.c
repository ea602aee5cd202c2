#include "backends/libretro/launch.h"

#include "backends/libretro/protocol.h"
#include "backends/libretro/share.h"
#include "base/work.h"

#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

#define PROGRAM "emufs-host"

char *lr_host_program(struct emu_error *err)
{
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *folder = g_path_get_dirname(self ? self : "/");
    const char *const folders[] = {folder, LR_HOST_FOLDER};
    for (size_t i = 0; i < G_N_ELEMENTS(folders); i++) {
        g_autofree char *path = g_build_filename(folders[i], PROGRAM, NULL);
        if (access(path, X_OK) == 0)
            return g_steal_pointer(&path);
    }
    emu_fail(err, EMU_UNSUPPORTED, "%s/%s is missing; install emufs again", LR_HOST_FOLDER,
             PROGRAM);
    return NULL;
}

/* The keeper is no child of ours, for it may outlive us, and gets none of our streams. */
static int start_keeper(const char *share, int listener, struct emu_error *err)
{
    g_autofree char *program = lr_host_program(err);
    int line[2];
    if (!program)
        return -1;
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, line) != 0) {
        emu_fail_errno(err, errno, "cannot start the built-in emulator");
        return -1;
    }
    const char *arguments[] = {program, "--keeper", share, NULL};
    const int ours[] = {line[1], listener};
    const int theirs[] = {LR_FD_LINE, LR_FD_LISTENER};
    g_autoptr(GError) failure = NULL;
    bool started = g_spawn_async_with_pipes_and_fds(
        NULL, arguments, NULL, G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL,
        -1, -1, -1, ours, theirs, share ? 2 : 1, NULL, NULL, NULL, NULL, &failure);
    close(line[1]);
    if (started)
        return line[0];
    close(line[0]);
    emu_fail(err, EMU_IO, "cannot start the built-in emulator: %s", failure->message);
    return -1;
}

static int find_or_start(const struct lr_share *share, const char *name, struct emu_error *err)
{
    int line = lr_share_connect(share);
    if (line >= 0)
        return line;
    int listener = errno == ENOENT || errno == ECONNREFUSED ? lr_share_listen(share) : -1;
    if (listener < 0) {
        emu_fail_errno(err, errno, "cannot join the share \"%s\"", name);
        return -1;
    }
    line = start_keeper(name, listener, err);
    close(listener);
    if (line < 0)
        lr_share_remove(share);
    return line;
}

int lr_reach_keeper(struct loop *loop, const char *share, struct emu_error *err)
{
    if (!work_await_idle(loop, err))
        return -1;
    if (!share)
        return start_keeper(NULL, -1, err);
    struct lr_share place;
    if (!lr_share_open(&place, share, err))
        return -1;
    int line = lr_share_lock(&place, loop, err) ? find_or_start(&place, share, err) : -1;
    lr_share_unlock(&place);
    close(place.folder);
    return line;
}
