#include "backends/libretro/share.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#define LOCK_PATIENCE (20 * SECONDS)

/* Not XDG_RUNTIME_DIR: MCP clients keep that from the servers that they start. */
static char *share_folder(void)
{
    g_autofree char *state = file_state_folder();
    return g_build_filename(state, "shares", NULL);
}

/* Machines can have one home folder in common. */
static void name_socket(struct lr_share *share, const struct stat *folder, const char *name)
{
    g_autofree char *whole =
        g_strdup_printf("%s/%ju/%ju/%s", g_get_host_name(), (uintmax_t)folder->st_uid,
                        (uintmax_t)folder->st_ino, name);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, whole, -1);
    g_strlcpy(share->socket, digest, sizeof share->socket);
}

bool lr_share_open(struct lr_share *share, const char *name, struct emu_error *err)
{
    struct stat found;
    g_autofree char *path = share_folder();
    if (g_mkdir_with_parents(path, 0700) != 0)
        return emu_fail_errno(err, errno, "cannot make %s for --share", path);
    share->folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (share->folder < 0)
        return emu_fail_errno(err, errno, "cannot open %s for --share", path);
    if (fstat(share->folder, &found) != 0 || found.st_uid != geteuid() || found.st_mode & 077) {
        close(share->folder);
        return emu_fail(err, EMU_DENIED, "for --share, %s must be yours, with mode 0700", path);
    }
    name_socket(share, &found, name);
    return true;
}

bool lr_share_lock(struct lr_share *share, struct loop *loop, struct emu_error *err)
{
    int64_t deadline = loop_now() + LOCK_PATIENCE;
    while (flock(share->folder, LOCK_EX | LOCK_NB) != 0) {
        if (errno != EWOULDBLOCK || loop_now() > deadline)
            return emu_fail_errno(err, errno, "cannot lock the folder of shares");
        if (!task_sleep(loop, MILLISECONDS, err))
            return false;
    }
    return true;
}

void lr_share_unlock(struct lr_share *share)
{
    flock(share->folder, LOCK_UN);
}

/* By way of the descriptor, since the folder's own path may be too long for an address. */
static struct sockaddr_un address_of(const struct lr_share *share)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    g_snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d/%s", share->folder,
               share->socket);
    return address;
}

static int give_up(int fd, int cause)
{
    close(fd);
    errno = cause;
    return -1;
}

static int only_ours(int fd)
{
    struct ucred peer;
    socklen_t size = sizeof peer;
    if (getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0 || peer.uid != geteuid())
        return give_up(fd, EACCES);
    return fd;
}

int lr_share_connect(const struct lr_share *share)
{
    struct sockaddr_un address = address_of(share);
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (fd < 0)
        return -1;
    if (connect(fd, (struct sockaddr *)&address, sizeof address) != 0)
        return give_up(fd, errno);
    return only_ours(fd);
}

int lr_share_accept(int listener)
{
    int fd = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
    return fd < 0 ? -1 : only_ours(fd);
}

int lr_share_listen(const struct lr_share *share)
{
    struct sockaddr_un address = address_of(share);
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (fd < 0)
        return -1;
    lr_share_remove(share);
    if (bind(fd, (struct sockaddr *)&address, sizeof address) != 0 || listen(fd, SOMAXCONN) != 0)
        return give_up(fd, errno);
    return fd;
}

void lr_share_remove(const struct lr_share *share)
{
    unlinkat(share->folder, share->socket, 0);
}
