#include "fs.h"

#include "call.h"
#include "files.h"
#include "names.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>

/* Requests taken before the tasks that they start get to run. */
#define REQUESTS_AT_ONCE 256

struct channel {
    struct fs *fs;
    struct task_event closed;
    struct task *task;
};

void fs_operations(struct fuse_lowlevel_ops *operations)
{
    *operations = (struct fuse_lowlevel_ops){0};
    names_operations(operations);
    files_operations(operations);
}

static bool take_requests(struct channel *channel, struct fuse_buf *buffer)
{
    struct fuse_session *session = channel->fs->mount;
    for (unsigned taken = 0; taken < REQUESTS_AT_ONCE; taken++) {
        int size = fuse_session_receive_buf(session, buffer);
        if (size <= 0)
            return size == -EAGAIN || size == -EINTR;
        /* What is done here, such as closing a file, has no task of its own to wait in. */
        task_forbid_waits(channel->fs->loop);
        fuse_session_process_buf(session, buffer);
        task_allow_waits(channel->fs->loop);
    }
    return true;
}

static void listen_to_kernel(void *data)
{
    struct channel *channel = data;
    struct fuse_buf buffer = {0};
    int fd = fuse_session_fd(channel->fs->mount);
    fcntl(fd, F_SETFL, fcntl(fd, F_GETFL) | O_NONBLOCK);
    while (task_wait_fd(channel->fs->loop, fd, POLLIN, NEVER) == WAIT_READY &&
           take_requests(channel, &buffer) && !fuse_session_exited(channel->fs->mount))
        continue;
    free(buffer.mem);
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
