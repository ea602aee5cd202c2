/* One mount. */
#pragma once

#include "inode.h"

#include <limits.h>

struct fs {
    struct loop *loop;
    struct session *session;
    struct fuse_session *mount;
    struct timespec mounted;
    struct inodes inodes;
    GQueue calls, handles;
    struct task_event call_ended;
    char *error;        /* why the last failed operation failed */
    char *error_before; /* what that replaced */
    pid_t refused_pid;  /* who was last refused a new name, and which; see names.c */
    char refused_name[NAME_MAX + 1];
    int64_t last_stall;                 /* when a listing or a stat last gave up on the emulator */
    uint32_t play_frames, until_frames; /* that the last script and the last condition ran */
};

/* Serves the `mount` until it is unmounted or a signal asks us to end. The signals must
 * be readable from `signals`. */
WAITS void fs_serve(struct session *session, struct fs *fs, struct fuse_session *mount,
                    int signals);

/* With `fs` as their user data. */
void fs_operations(struct fuse_lowlevel_ops *operations);
