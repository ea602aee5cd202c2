/* One request of the kernel, served by a task of its own. */
#pragma once

#include "fs.h"

/* Replies and returns true, or fills in call->err and returns false. */
typedef bool call_fn(struct call *call);

struct call {
    struct fs *fs;
    struct session *session;
    struct emu *emu;
    struct inode *inode; /* what it is about */
    struct emu_error err;

    /* the request's arguments, where it has them */
    struct handle *handle;
    int flags;
    uint64_t offset;
    size_t size;
    char *data;   /* owned: the bytes of a write, or a name */
    char *target; /* owned: of a link, or a new name */
    mode_t type;  /* of what is to be made */

    struct emu_series *series; /* of a read that may be one part of a longer one */
    bool is_write;
    bool quiet; /* its failure is routine, and is kept out of `error` */

    fuse_req_t request;
    call_fn *serve;
    struct task *task, *doubt;
    GList link;
};

/* Starts serving `request`. `arguments` gives the fields that it has. */
void call_start(fuse_req_t request, fuse_ino_t id, call_fn *serve, struct call arguments);

/* Points the call at another inode, taking over the reference. */
void call_move_to(struct call *call, struct inode *inode);

/* Puts `text` in `error`, though the call succeeds. */
void call_warn(struct call *call, const char *text);

/* Takes the last failure back out of `error`, if it was about `name` beside the call's inode. */
void call_retract_failure(struct call *call, const char *name);

/* The request, for the one reply. */
fuse_req_t call_reply(struct call *call);

/* Replies with a bare success, and returns true. */
bool call_reply_done(struct call *call);

/* Cancels every call and waits until each has replied. */
WAITS void calls_end_all(struct fs *fs);
