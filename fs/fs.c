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
    struct fuse_session *session;
    struct task_event closed;
    struct task *task;
};

void fs_operations(struct fuse_lowlevel_ops *operations)
{
    *operations = (struct fuse_lowlevel_ops){0};
    names_operations(operations);
    files_operations(operations);
}

static bool take_requests(struct fuse_session *session, struct fuse_buf *buffer)
{
    for (unsigned taken = 0; taken < REQUESTS_AT_ONCE; taken++) {
        int size = fuse_session_receive_buf(session, buffer);
        if (size <= 0)
            return size == -EAGAIN || size == -EINTR;
        fuse_session_process_buf(session, buffer);
    }
    return true;
}

static void listen_to_kernel(void *data)
{
    struct channel *channel = data;
    struct fuse_buf buffer = {0};
    int fd = fuse_session_fd(channel->session);
    fcntl(fd, F_SETFL, fcntl(fd, F_GETFL) | O_NONBLOCK);
    while (task_wait_fd(channel->fs->loop, fd, POLLIN, NEVER) == WAIT_READY &&
           take_requests(channel->session, &buffer) && !fuse_session_exited(channel->session))
        continue;
    free(buffer.mem);
    channel->task = NULL;
    task_event_fire(&channel->closed);
}

void fs_serve(struct session *session, struct fs *fs, struct fuse_session *mount, int signals)
{
    *fs = (struct fs){.loop = emu_loop(session->emu), .session = session};
    clock_gettime(CLOCK_REALTIME, &fs->mounted);
    inodes_init(&fs->inodes);

    struct channel channel = {.fs = fs, .session = mount};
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
