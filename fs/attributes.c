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

/* A copy gets its source's mode, and without the owner's write bit it could not be replaced by the
 * next. So files that can only be read have that bit too, and opening them to write is what fails.
 * In a region that is ROM, the write fails. */
static mode_t permissions_of(const struct inode *inode)
{
    if (inode->node->kind == &kind_directory)
        return 0755;
    if (inode->node->kind == &kind_link)
        return 0777;
    if (!node_is_readable(inode->node))
        return 0200;
    if (inode->node->flags & NODE_OWNER_ONLY)
        return 0600;
    return 0644;
}

/* An editor will not write a file whose time has moved since it was read. The other files are
 * always new, for programs that go by the time to read or copy them again. */
static struct timespec time_of(const struct call *call)
{
    if (call->inode->modified.tv_sec != 0)
        return call->inode->modified;
    struct timespec time = call->fs->mounted;
    const struct node *node = call->inode->node;
    if ((!node->apply && !node->accept) || node->flags & NODE_ALWAYS_NEW)
        clock_gettime(CLOCK_REALTIME, &time);
    return time;
}

void attributes_get(struct call *call, struct stat *attributes)
{
    const struct inode *inode = call->inode;
    const struct node *node = inode->node;
    uint64_t size = size_of(call);
    *attributes = (struct stat){
        .st_ino = inode_number(inode->parent ? inode->parent->path : "", inode->name),
        .st_mode = node->kind->type | permissions_of(inode),
        .st_nlink = 1,
        .st_uid = getuid(),
        .st_gid = getgid(),
        .st_size = (off_t)size,
        .st_blksize = BLOCK_SIZE,
        /* Never 0 for a file with content: cp and tar would take it for one big hole. */
        .st_blocks = (blkcnt_t)((node->flags & NODE_SPARSE ? BLOCK_SIZE : size + 511) / 512),
    };
    attributes->st_atim = attributes->st_ctim = attributes->st_mtim = time_of(call);
}
