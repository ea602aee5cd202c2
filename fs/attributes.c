#include "attributes.h"

#include <unistd.h>

#define BLOCK_SIZE 4096
/* With a size of 0, tar and sendfile would read nothing. */
#define TEXT_SIZE 4096

/* How long a silent emulator is waited for: at first, and while it is known to be silent. */
#define HURRY (300 * MILLISECONDS)
#define HURRY_AGAIN (40 * MILLISECONDS)
#define STALL_MEMORY (1 * SECONDS)

void attributes_hurry(struct call *call)
{
    bool stalled = call->fs->last_stall && loop_now() - call->fs->last_stall < STALL_MEMORY;
    task_cap_timeout(call->fs->loop, stalled ? HURRY_AGAIN : HURRY);
}

void attributes_relax(struct call *call, bool ok)
{
    struct fs *fs = call->fs;
    if (!ok && call->err.code == EMU_TIMEOUT && task_timeout(fs->loop, NEVER) == HURRY)
        fs->last_stall = loop_now();
    task_cap_timeout(fs->loop, NEVER);
}

static bool link_size(struct call *call, uint64_t *size)
{
    g_autoptr(GString) target = g_string_new(NULL);
    bool ok = call->inode->node->render(call, target);
    *size = target->len;
    return ok;
}

static uint64_t size_of(struct call *call)
{
    struct inode *inode = call->inode;
    bool is_link = inode->node->kind == &kind_link;
    if (!inode->node->size && !is_link)
        return inode->has_size ? inode->size : inode->node->render ? TEXT_SIZE : 0;

    uint64_t size = 0;
    attributes_hurry(call);
    bool ok = (is_link ? link_size : inode->node->size)(call, &size);
    attributes_relax(call, ok);
    /* An emulator that is only slow still has the memory that it had. */
    if (ok || (call->err.code != EMU_TIMEOUT && call->err.code != EMU_INTERRUPTED))
        inode->size = ok ? size : 0;
    return inode->size;
}

void attributes_get(struct call *call, struct stat *attributes)
{
    const struct inode *inode = call->inode;
    const struct node *node = inode->node;
    uint64_t size = size_of(call);
    mode_t access = (node_is_readable(node) ? 0444 : 0) |
                    (node_is_writable(node) && !inode->read_only ? 0200 : 0);
    *attributes = (struct stat){
        .st_ino = inode_number(inode->parent ? inode->parent->path : "", inode->name),
        .st_mode = node->kind->type | (node->kind == &kind_directory ? 0755
                                       : node->kind == &kind_link    ? 0777
                                                                     : access),
        .st_nlink = 1,
        .st_uid = getuid(),
        .st_gid = getgid(),
        .st_size = (off_t)size,
        .st_blksize = BLOCK_SIZE,
        /* Never 0 for a file with content: cp and tar would take it for one big hole. */
        .st_blocks = (blkcnt_t)((node->flags & NODE_SPARSE ? BLOCK_SIZE : size + 511) / 512),
    };
    clock_gettime(CLOCK_REALTIME, &attributes->st_mtim);
    attributes->st_atim = attributes->st_ctim = attributes->st_mtim;
}
