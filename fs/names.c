#include "names.h"

#include "attributes.h"

/* Moves the call from a folder to its child named call->data, which need not exist. */
static bool descend(struct call *call)
{
    const struct node *node = node_child(call->inode->node, call->data);
    if (!node)
        return emu_fail(&call->err, EMU_NOT_FOUND,
                        "there is no file \"%s\" here, and none can be made", call->data);
    call_move_to(call, inode_child(&call->fs->inodes, call->inode, node, call->data));
    return true;
}

/* Nothing is cached: the game can change at any time. */
static bool reply_entry(struct call *call)
{
    struct fuse_entry_param entry = {.ino = inode_id(call->inode)};
    attributes_get(call, &entry.attr);
    call->inode->references += fuse_reply_entry(call_reply(call), &entry) == 0;
    return true;
}

static bool serve_lookup(struct call *call)
{
    /* Shell prompts and file managers look for names of their own all the time. */
    call->quiet = true;
    if (!descend(call))
        return false;
    call->quiet = call->data[0] == '.';
    const struct node *node = call->inode->node;
    return (!node->exists || node->exists(call)) && reply_entry(call);
}

static void on_lookup(fuse_req_t request, fuse_ino_t parent, const char *name)
{
    call_start(request, parent, serve_lookup, (struct call){.data = g_strdup(name)});
}

static void on_forget(fuse_req_t request, fuse_ino_t id, uint64_t lookups)
{
    struct fs *fs = fuse_req_userdata(request);
    inode_release(&fs->inodes, inode_of(&fs->inodes, id), lookups);
    fuse_reply_none(request);
}

static bool serve_attributes(struct call *call)
{
    struct stat attributes;
    attributes_get(call, &attributes);
    fuse_reply_attr(call_reply(call), &attributes, 0);
    return true;
}

static void on_getattr(fuse_req_t request, fuse_ino_t id, struct fuse_file_info *info)
{
    (void)info;
    call_start(request, id, serve_attributes, (struct call){0});
}

/* dd and cp truncate and touch what they write to. That is accepted, and changes nothing. */
static void on_setattr(fuse_req_t request, fuse_ino_t id, struct stat *attributes, int to_set,
                       struct fuse_file_info *info)
{
    (void)attributes;
    (void)to_set;
    on_getattr(request, id, info);
}

static bool serve_create(struct call *call)
{
    return descend(call) && emu_fail(&call->err, EMU_NOT_FOUND, "no such file can be made here");
}

static void on_create(fuse_req_t request, fuse_ino_t parent, const char *name, mode_t mode,
                      struct fuse_file_info *info)
{
    (void)mode;
    call_start(request, parent, serve_create,
               (struct call){.data = g_strdup(name), .flags = info->flags});
}

void names_operations(struct fuse_lowlevel_ops *operations)
{
    operations->lookup = on_lookup;
    operations->forget = on_forget;
    operations->getattr = on_getattr;
    operations->setattr = on_setattr;
    operations->create = on_create;
}
