#include "names.h"

#include "attributes.h"
#include "files.h"

#include <stdio.h>
#include <string.h>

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
static struct fuse_entry_param entry_of(struct call *call)
{
    struct fuse_entry_param entry = {.ino = inode_id(call->inode)};
    attributes_get(call, &entry.attr);
    return entry;
}

static bool reply_entry(struct call *call)
{
    struct fuse_entry_param entry = entry_of(call);
    call->inode->references += fuse_reply_entry(call_reply(call), &entry) == 0;
    return true;
}

/* After they fail, ln and mv look for the new name. That it is missing must not hide the cause. */
static bool note_refusal(struct call *call, const char *name)
{
    call->fs->refused_pid = fuse_req_ctx(call->request)->pid;
    g_strlcpy(call->fs->refused_name, name ? name : "", sizeof call->fs->refused_name);
    return false;
}

static bool follows_refusal(const struct call *call)
{
    return call->fs->refused_pid == fuse_req_ctx(call->request)->pid &&
           strcmp(call->fs->refused_name, call->data) == 0;
}

static bool serve_lookup(struct call *call)
{
    /* Shell prompts and file managers look for names of their own all the time. */
    call->quiet = true;
    if (!descend(call))
        return false;
    call->quiet = call->data[0] == '.' || follows_refusal(call);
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

static bool serve_touch(struct call *call)
{
    const struct node *node = call->inode->node;
    return (!node->touch || node->touch(call)) && serve_attributes(call);
}

static bool serve_truncate(struct call *call)
{
    return call->handle->kind->truncate(call, call->handle, call->offset) && serve_attributes(call);
}

/* dd and cp truncate and touch what they write to. That is accepted, and mostly changes nothing. */
static void on_setattr(fuse_req_t request, fuse_ino_t id, struct stat *attributes, int to_set,
                       struct fuse_file_info *info)
{
    struct handle *handle = info && to_set & FUSE_SET_ATTR_SIZE ? handle_of(info) : NULL;
    if (handle && handle->kind->truncate) {
        call_start(request, id, serve_truncate,
                   (struct call){.handle = handle, .offset = (uint64_t)attributes->st_size});
        return;
    }
    call_start(request, id, to_set & FUSE_SET_ATTR_ATIME ? serve_touch : serve_attributes,
               (struct call){0});
}

static bool serve_readlink(struct call *call)
{
    g_autoptr(GString) target = g_string_new(NULL);
    if (!call->inode->node->render(call, target))
        return false;
    fuse_reply_readlink(call_reply(call), target->str);
    return true;
}

static void on_readlink(fuse_req_t request, fuse_ino_t id)
{
    call_start(request, id, serve_readlink, (struct call){0});
}

/* Whether the call's inode is NAME~ beside a NAME. Made here, an editor's backup would take effect
 * as a second label file or freeze. Refused, it is kept elsewhere. */
static bool is_backup(struct call *call)
{
    struct inode *backup = call->inode;
    if (!S_ISREG(call->type) || !g_str_has_suffix(backup->name, "~") || !backup->name[1])
        return false;
    g_autofree char *name = g_strndup(backup->name, strlen(backup->name) - 1);
    const struct node *node = node_child(backup->parent->node, name);
    call->inode = inode_child(&call->fs->inodes, backup->parent, node, name);
    bool exists = node == backup->node && node->exists(call);
    call_move_to(call, backup);
    return exists;
}

static bool serve_make(struct call *call)
{
    if (!descend(call))
        return false;
    const struct node *node = call->inode->node;
    if (!node->make)
        return emu_fail(&call->err, EMU_NOT_FOUND, "it does not exist, and cannot be made here");
    /* `echo 9 > vars/typo` ends up here. */
    if (node->kind->type != call->type)
        return emu_fail(&call->err, EMU_NOT_FOUND, "it does not exist; make it with %s",
                        S_ISDIR(node->kind->type)   ? "mkdir"
                        : S_ISLNK(node->kind->type) ? "ln -s VALUE"
                                                    : "a write to it");
    if (is_backup(call))
        return emu_fail(&call->err, EMU_DENIED, "an editor's backup cannot be kept here");
    /* The kernel has just looked the name up, and that it was missing is no failure. */
    call_retract_failure(call, call->inode->name);
    if (!node->make(call))
        return note_refusal(call, call->data);
    if (!S_ISREG(call->type))
        return reply_entry(call);
    struct fuse_entry_param entry = entry_of(call);
    return files_open(call, &entry);
}

static void on_create(fuse_req_t request, fuse_ino_t parent, const char *name, mode_t mode,
                      struct fuse_file_info *info)
{
    (void)mode;
    call_start(request, parent, serve_make,
               (struct call){.data = g_strdup(name), .type = S_IFREG, .flags = info->flags});
}

static void on_mkdir(fuse_req_t request, fuse_ino_t parent, const char *name, mode_t mode)
{
    (void)mode;
    call_start(request, parent, serve_make,
               (struct call){.data = g_strdup(name), .type = S_IFDIR, .is_write = true});
}

static void on_symlink(fuse_req_t request, const char *target, fuse_ino_t parent, const char *name)
{
    call_start(request, parent, serve_make,
               (struct call){.data = g_strdup(name), .target = g_strdup(target), .type = S_IFLNK});
}

static bool serve_remove(struct call *call)
{
    if (!descend(call))
        return false;
    const struct node *node = call->inode->node;
    if (!node->remove)
        return emu_fail(&call->err, EMU_DENIED, "this cannot be removed%s",
                        call->inode->parent->node->remove ? " alone; use rmdir on its folder" : "");
    if (!node->remove(call))
        return false;
    inode_retire(&call->fs->inodes, call->inode);
    return call_reply_done(call);
}

static void on_remove(fuse_req_t request, fuse_ino_t parent, const char *name)
{
    call_start(request, parent, serve_remove,
               (struct call){.data = g_strdup(name), .is_write = true});
}

static bool serve_rename(struct call *call)
{
    if (!descend(call))
        return false;
    const struct node *node = call->inode->node;
    if (!node->rename || !call->target) {
        emu_fail(&call->err, EMU_DENIED,
                 "only variables can be renamed, and notes and types, each within its folder");
        return note_refusal(call, call->target);
    }
    call_retract_failure(call, call->target);
    if (!node->rename(call))
        return note_refusal(call, call->target);
    if (S_ISREG(node->kind->type))
        inode_rename(&call->fs->inodes, call->inode, call->target);
    return call_reply_done(call);
}

/* The kernel itself refuses RENAME_NOREPLACE onto a name that exists. */
static void on_rename(fuse_req_t request, fuse_ino_t parent, const char *name,
                      fuse_ino_t new_parent, const char *new_name, unsigned flags)
{
    bool possible = parent == new_parent && !(flags & ~(unsigned)RENAME_NOREPLACE);
    call_start(
        request, parent, serve_rename,
        (struct call){.data = g_strdup(name), .target = possible ? g_strdup(new_name) : NULL});
}

void names_operations(struct fuse_lowlevel_ops *operations)
{
    operations->lookup = on_lookup;
    operations->forget = on_forget;
    operations->getattr = on_getattr;
    operations->setattr = on_setattr;
    operations->readlink = on_readlink;
    operations->create = on_create;
    operations->mkdir = on_mkdir;
    operations->symlink = on_symlink;
    operations->unlink = operations->rmdir = on_remove;
    operations->rename = on_rename;
}
