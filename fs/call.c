#include "call.h"

#include "interrupt.h"

#include <errno.h>

#define MAX_CALLS 1024

static int errno_of(enum emu_code code)
{
    static const int errnos[] = {
        [EMU_OK] = EIO,
        [EMU_UNMAPPED] = EIO,
        [EMU_UNSUPPORTED] = EOPNOTSUPP,
        [EMU_NO_GAME] = ENOMEDIUM,
        [EMU_REFUSED] = ECONNREFUSED,
        [EMU_TIMEOUT] = ETIMEDOUT,
        [EMU_READ_ONLY] = EROFS,
        [EMU_PAST_END] = ENOSPC,
        [EMU_INVALID] = EINVAL,
        [EMU_RANGE] = ERANGE,
        [EMU_NOT_FOUND] = ENOENT,
        [EMU_EXISTS] = EEXIST,
        [EMU_EXPIRED] = ETIME,
        [EMU_INTERRUPTED] = EINTR,
        [EMU_NOT_YET] = EAGAIN,
        [EMU_TORN] = EIO,
        [EMU_TOO_BIG] = EFBIG,
        [EMU_BUSY] = EBUSY,
        [EMU_DENIED] = EACCES,
        [EMU_DISK_FULL] = ENOSPC,
        [EMU_IO] = EIO,
    };
    return errnos[code];
}

static void note_failure(struct fs *fs, const struct inode *inode, const struct emu_error *cause)
{
    struct emu_error line;
    emu_fail(&line, cause->code, "%s: %s", *inode->path ? inode->path : ".", cause->text);
    if (g_strcmp0(fs->error, line.text) != 0) {
        g_free(fs->error_before);
        fs->error_before = fs->error;
        fs->error = g_strdup(line.text);
    }
    if (emu_options(fs->session->emu)->verbose)
        g_printerr("emufs: %s\n", fs->error);
}

void call_warn(struct call *call, const char *text)
{
    struct emu_error warning;
    emu_fail(&warning, EMU_OK, "warning: %s", text);
    note_failure(call->fs, call->inode, &warning);
}

void call_retract_failure(struct call *call, const char *name)
{
    struct fs *fs = call->fs;
    g_autofree char *start = g_strconcat(call->inode->parent->path, "/", name, ": ", NULL);
    if (fs->error && g_str_has_prefix(fs->error, start)) {
        g_free(fs->error);
        fs->error = g_steal_pointer(&fs->error_before);
    }
}

fuse_req_t call_reply(struct call *call)
{
    interrupt_forget(call);
    return g_steal_pointer(&call->request);
}

bool call_reply_done(struct call *call)
{
    fuse_reply_err(call_reply(call), 0);
    return true;
}

static void reply_failure(struct call *call)
{
    if (!call->quiet)
        note_failure(call->fs, call->inode, &call->err);
    fuse_reply_err(call_reply(call), errno_of(call->err.code));
}

static void finish(struct call *call)
{
    struct fs *fs = call->fs;
    g_assert(!call->request);
    inode_release(&fs->inodes, call->inode, 1);
    g_queue_unlink(&fs->calls, &call->link);
    task_event_fire(&fs->call_ended);
    g_free(call->data);
    g_free(call->target);
    g_free(call);
}

static void run(void *data)
{
    struct call *call = data;
    if (!call->serve(call))
        reply_failure(call);
    finish(call);
}

static void refuse(void *data)
{
    struct call *call = data;
    emu_fail(&call->err, EMU_BUSY,
             "there is no memory for another request while so many wait; try again, or raise the "
             "limit on emufs's memory");
    reply_failure(call);
    finish(call);
}

void call_start(fuse_req_t request, fuse_ino_t id, call_fn *serve, struct call arguments)
{
    struct fs *fs = fuse_req_userdata(request);
    struct inode *inode = inode_of(&fs->inodes, id);
    while (inode->successor)
        inode = inode->successor;
    if (fs->calls.length >= MAX_CALLS) {
        emu_fail(&arguments.err, EMU_BUSY, "%d requests are waiting already", MAX_CALLS);
        note_failure(fs, inode, &arguments.err);
        fuse_reply_err(request, errno_of(arguments.err.code));
        g_free(arguments.data);
        g_free(arguments.target);
        return;
    }

    struct call *call = g_memdup2(&arguments, sizeof arguments);
    call->fs = fs;
    call->session = fs->session;
    call->emu = fs->session->emu;
    call->inode = inode;
    call->request = request;
    call->serve = serve;
    call->link.data = call;
    call->task = task_spawn(fs->loop, run, call);
    task_on_no_room(call->task, refuse);
    inode->references++;
    g_queue_push_tail_link(&fs->calls, &call->link);
    interrupt_watch(call);
}

void call_move_to(struct call *call, struct inode *inode)
{
    inode_release(&call->fs->inodes, call->inode, 1);
    call->inode = inode;
}

void calls_end_all(struct fs *fs)
{
    for (GList *link = fs->calls.head; link; link = link->next)
        task_cancel(((struct call *)link->data)->task);
    while (fs->calls.length > 0)
        task_event_wait(fs->loop, &fs->call_ended, -1, NEVER);
}
