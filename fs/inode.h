/* The names that the kernel knows of. */
#pragma once

#include "node.h"

#include <fuse_lowlevel.h>

struct inode {
    const struct node *node;
    struct inode *parent;
    char *path;       /* from the root, as in "ctl/pause" */
    const char *name; /* its last part */
    uint64_t references;
    uint64_t size; /* as last seen */
    bool has_size;
    struct timespec modified; /* as last seen by a `size` hook that knows it; else zero */
    struct inode *successor;  /* a reference to what it was renamed to */
};

struct inodes {
    struct inode root;
    GHashTable *by_path; /* those that every lookup shares */
    GHashTable *all;
};

void inodes_init(struct inodes *inodes);
void inodes_clear(struct inodes *inodes);

struct inode *inode_of(struct inodes *inodes, fuse_ino_t id);
fuse_ino_t inode_id(const struct inode *inode);

/* The number for stat and readdir: the same for a path at all times. */
uint64_t inode_number(const char *folder_path, const char *name);

/* Returns a new reference. */
struct inode *inode_child(struct inodes *inodes, struct inode *parent, const struct node *node,
                          const char *name);

/* For a name that was removed. The kernel takes its inode for dead for as long as anyone holds it,
 * so the next of that name must be another. */
void inode_retire(struct inodes *inodes, struct inode *inode);

/* For a file that was renamed within its folder: whoever has it open goes on under the new name. */
void inode_rename(struct inodes *inodes, struct inode *inode, const char *name);

void inode_release(struct inodes *inodes, struct inode *inode, uint64_t references);
