/* The FUSE operations on open files and directories, handed on to their kinds. */
#pragma once

#include "call.h"

/* One opening. A kind's own state follows it, and starts as zeros. */
struct handle {
    const struct kind *kind;
    struct fs *fs;
    int flags;                      /* of open(2) */
    struct fuse_pollhandle *poller; /* set while someone waits in poll(2) */
    GList link;
};

struct handle *handle_of(const struct fuse_file_info *info);

void files_operations(struct fuse_lowlevel_ops *operations);

/* Opens call->inode and replies; with `entry`, as a file just created. */
WAITS bool files_open(struct call *call, const struct fuse_entry_param *entry);

/* Has whoever waits in poll(2) on that handle ask again. */
void files_wake_poller(struct handle *handle);

/* For handles that the kernel never closed. */
void files_release_all(struct fs *fs);

/* Appends to `out` what a read of `content` at `offset` gives. */
void files_slice(const GString *content, uint64_t offset, size_t size, GString *out);
