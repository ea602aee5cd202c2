#include "files.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

struct handle *handle_of(const struct fuse_file_info *info)
{
    return (struct handle *)(uintptr_t)info->fh;
}

static void release(struct fs *fs, struct handle *handle)
{
    handle->kind->release(handle);
    g_clear_pointer(&handle->poller, fuse_pollhandle_destroy);
    g_queue_unlink(&fs->handles, &handle->link);
    g_free(handle);
}

void files_release_all(struct fs *fs)
{
    while (fs->handles.length > 0)
        release(fs, g_queue_peek_head(&fs->handles));
}

void files_slice(const GString *content, uint64_t offset, size_t size, GString *out)
{
    if (offset < content->len)
        g_string_append_len(out, content->str + offset, (gssize)MIN(size, content->len - offset));
}

/* Root ignores mode bits, so they are enforced here. */
static bool check_access(struct call *call)
{
    const struct node *node = call->inode->node;
    int access = call->flags & O_ACCMODE;
    if (access != O_RDONLY && !node_is_writable(node))
        return emu_fail(&call->err, EMU_DENIED, "this file can only be read");
    if (access == O_RDONLY && !node_is_readable(node) && node->kind != &kind_directory)
        return emu_fail(&call->err, EMU_DENIED, "this file can only be written");
    if (node->flags & NODE_OWNER_ONLY && fuse_req_ctx(call->request)->uid != getuid())
        return emu_fail(&call->err, EMU_DENIED, "only the user who mounted can use this file");
    return access == O_RDONLY || !node->may_write || node->may_write(call);
}

bool files_open(struct call *call, const struct fuse_entry_param *entry)
{
    /* Walkers try every file, and must not displace the error that the user is after. */
    call->quiet = (call->flags & O_ACCMODE) == O_RDONLY;
    if (!check_access(call))
        return false;
    call->quiet = false;

    const struct kind *kind = call->inode->node->kind;
    struct handle *handle = g_malloc0(kind->handle_size);
    *handle =
        (struct handle){.kind = kind, .fs = call->fs, .flags = call->flags, .link.data = handle};
    g_queue_push_tail_link(&call->fs->handles, &handle->link);

    struct fuse_file_info info = {.fh = (uintptr_t)handle, .direct_io = kind != &kind_directory};
    bool ok = kind->open(call, handle);
    if (!ok || (entry ? fuse_reply_create(call_reply(call), entry, &info)
                      : fuse_reply_open(call_reply(call), &info)) != 0)
        release(call->fs, handle);
    else
        call->inode->references += entry != NULL;
    return ok;
}

static bool serve_open(struct call *call)
{
    return files_open(call, NULL);
}

static void on_open(fuse_req_t request, fuse_ino_t id, struct fuse_file_info *info)
{
    call_start(request, id, serve_open, (struct call){.flags = info->flags});
}

static bool serve_read(struct call *call)
{
    g_autoptr(GString) out = g_string_new(NULL);
    if (!call->handle->kind->read(call, call->handle, call->offset, call->size, out))
        return false;
    fuse_reply_buf(call_reply(call), out->str, out->len);
    return true;
}

/* A stream's reader goes at the game's pace, so serving it sooner would gain it nothing. */
static void expect_no_hurry(fuse_req_t request)
{
    const struct fs *fs = fuse_req_userdata(request);
    loop_rest(fs->loop);
}

static bool reply_if_ready(fuse_req_t request, struct handle *handle, size_t size)
{
    if (!handle->kind->read_ready)
        return false;
    expect_no_hurry(request);
    g_autoptr(GString) out = g_string_new(NULL);
    if (!handle->kind->read_ready(handle, size, out))
        return false;
    fuse_reply_buf(request, out->str, out->len);
    return true;
}

static void on_read(fuse_req_t request, fuse_ino_t id, size_t size, off_t offset,
                    struct fuse_file_info *info)
{
    if (reply_if_ready(request, handle_of(info), size))
        return;
    call_start(request, id, serve_read,
               (struct call){.handle = handle_of(info),
                             .flags = info->flags,
                             .offset = (uint64_t)offset,
                             .size = size});
}

static bool serve_write(struct call *call)
{
    size_t done = 0;
    if (!call->handle->kind->write(call, call->handle, call->offset, call->data, call->size, &done))
        return false;
    fuse_reply_write(call_reply(call), done);
    return true;
}

static void on_write(fuse_req_t request, fuse_ino_t id, const char *data, size_t size, off_t offset,
                     struct fuse_file_info *info)
{
    call_start(request, id, serve_write,
               (struct call){.handle = handle_of(info),
                             .flags = info->flags,
                             .offset = (uint64_t)offset,
                             .size = size,
                             .data = g_memdup2(data, size),
                             .is_write = true});
}

static bool serve_flush(struct call *call)
{
    const struct kind *kind = call->handle->kind;
    return (!kind->flush || kind->flush(call, call->handle)) && call_reply_done(call);
}

static void on_flush(fuse_req_t request, fuse_ino_t id, struct fuse_file_info *info)
{
    call_start(request, id, serve_flush,
               (struct call){.handle = handle_of(info), .is_write = true});
}

static void on_release(fuse_req_t request, fuse_ino_t id, struct fuse_file_info *info)
{
    (void)id;
    release(fuse_req_userdata(request), handle_of(info));
    fuse_reply_err(request, 0);
}

static void on_poll(fuse_req_t request, fuse_ino_t id, struct fuse_file_info *info,
                    struct fuse_pollhandle *poller)
{
    (void)id;
    struct handle *handle = handle_of(info);
    if (handle->kind->poll) {
        expect_no_hurry(request);
        if (poller) {
            g_clear_pointer(&handle->poller, fuse_pollhandle_destroy);
            handle->poller = poller;
        }
        fuse_reply_poll(request, handle->kind->poll(handle));
        return;
    }
    g_clear_pointer(&poller, fuse_pollhandle_destroy);
    fuse_reply_poll(request, POLLIN | POLLRDNORM | POLLOUT | POLLWRNORM);
}

/* The mount can go at any moment, and newer kernels then refuse the wake-up with EINVAL. No harm
 * is done, but libfuse prints an error unless its session is marked as ending. */
void files_wake_poller(struct handle *handle)
{
    if (!handle->poller)
        return;
    struct fuse_session *mount = handle->fs->mount;
    if (!fuse_session_exited(mount)) {
        fuse_session_exit(mount);
        fuse_lowlevel_notify_poll(handle->poller);
        fuse_session_reset(mount);
    }
    g_clear_pointer(&handle->poller, fuse_pollhandle_destroy);
}

void files_operations(struct fuse_lowlevel_ops *operations)
{
    operations->open = operations->opendir = on_open;
    operations->read = operations->readdir = on_read;
    operations->release = operations->releasedir = on_release;
    operations->write = on_write;
    operations->poll = on_poll;
    operations->flush = on_flush;
}
