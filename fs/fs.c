#include "fs.h"

#include "call.h"
#include "files.h"
#include "names.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

/* Requests taken before the tasks that they start get to run. */
#define REQUESTS_AT_ONCE 256

#define WRITE_PAGES 256
#define REQUEST_HEADERS 4096

struct channel {
    struct fs *fs;
    struct task_event closed;
    struct task *task;
};

static unsigned largest_write(void)
{
    return WRITE_PAGES * (unsigned)sysconf(_SC_PAGESIZE);
}

static void on_init(void *fs, struct fuse_conn_info *connection)
{
    (void)fs;
    connection->max_write = MIN(connection->max_write, largest_write());
}

void fs_operations(struct fuse_lowlevel_ops *operations)
{
    *operations = (struct fuse_lowlevel_ops){.init = on_init};
    names_operations(operations);
    files_operations(operations);
}

/* Whether to go on after a read of the device has failed. ECONNABORTED is an unmount that crossed
 * the read, which libfuse's own reader would print as an error. */
static bool survives(int failure)
{
    if (failure == EAGAIN || failure == EINTR || failure == ENOENT)
        return true;
    if (failure != ENODEV && failure != ECONNABORTED)
        g_printerr("emufs: cannot read the FUSE device: %s\n", g_strerror(failure));
    return false;
}

static bool take_requests(struct channel *channel, void *room, size_t room_size)
{
    struct fuse_session *session = channel->fs->mount;
    for (unsigned taken = 0; taken < REQUESTS_AT_ONCE; taken++) {
        if (fuse_session_exited(session))
            return false;
        ssize_t size = read(fuse_session_fd(session), room, room_size);
        if (size < 0 && survives(errno))
            return true;
        if (size <= 0) {
            fuse_session_exit(session);
            return false;
        }
        /* What is done here, such as closing a file, has no task of its own to wait in. */
        task_forbid_waits(channel->fs->loop);
        fuse_session_process_buf(session, &(struct fuse_buf){.mem = room, .size = (size_t)size});
        task_allow_waits(channel->fs->loop);
    }
    return true;
}

static void listen_to_kernel(void *data)
{
    struct channel *channel = data;
    size_t room_size = (size_t)largest_write() + REQUEST_HEADERS;
    g_autofree void *room = g_malloc(room_size);
    int fd = fuse_session_fd(channel->fs->mount);
    fcntl(fd, F_SETFL, fcntl(fd, F_GETFL) | O_NONBLOCK);
    while (task_wait_fd(channel->fs->loop, fd, POLLIN, NEVER) == WAIT_READY &&
           take_requests(channel, room, room_size) && !fuse_session_exited(channel->fs->mount))
        continue;
    channel->task = NULL;
    task_event_fire(&channel->closed);
}

void fs_serve(struct session *session, struct fs *fs, struct fuse_session *mount, int signals)
{
    *fs = (struct fs){.loop = emu_loop(session->emu), .session = session, .mount = mount};
    clock_gettime(CLOCK_REALTIME, &fs->mounted);
    inodes_init(&fs->inodes);

    struct channel channel = {.fs = fs};
    channel.task = task_spawn(fs->loop, listen_to_kernel, &channel);
    task_event_wait(fs->loop, &channel.closed, signals, NEVER);
    if (channel.task) {
        task_cancel(channel.task);
        task_event_wait(fs->loop, &channel.closed, -1, NEVER);
    }

    calls_end_all(fs);
    files_release_all(fs);
    inodes_clear(&fs->inodes);
    g_free(fs->error);
    g_free(fs->error_before);
}
