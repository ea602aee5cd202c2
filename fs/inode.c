#include "inode.h"

#include <string.h>

static void inode_free(void *data)
{
    struct inode *inode = data;
    g_free(inode->path);
    g_free(inode);
}

void inodes_init(struct inodes *inodes)
{
    inodes->root = (struct inode){.node = &tree_root, .path = g_strdup(""), .name = ""};
    inodes->by_path = g_hash_table_new(g_str_hash, g_str_equal);
    inodes->all = g_hash_table_new_full(NULL, NULL, inode_free, NULL);
}

void inodes_clear(struct inodes *inodes)
{
    g_hash_table_unref(inodes->by_path);
    g_hash_table_unref(inodes->all);
    g_free(inodes->root.path);
}

struct inode *inode_of(struct inodes *inodes, fuse_ino_t id)
{
    return id == FUSE_ROOT_ID ? &inodes->root : (struct inode *)(uintptr_t)id;
}

fuse_ino_t inode_id(const struct inode *inode)
{
    return inode->parent ? (uintptr_t)inode : FUSE_ROOT_ID;
}

uint64_t inode_number(const char *folder_path, const char *name)
{
    return (uint64_t)g_str_hash(folder_path) << 32 | g_str_hash(name);
}

/* The kernel lets one writer at a time into an inode, and the others wait where no signal reaches
 * them. A file whose writes can take long is therefore a new inode for each opener; so is one whose
 * size depends on the opening, and a link, whose inode the kernel carries to a new name. */
static bool is_shared(const struct node *node)
{
    return !(node->name && node->apply) && !(node->flags & NODE_AT_OPEN) &&
           node->kind != &kind_link;
}

struct inode *inode_child(struct inodes *inodes, struct inode *parent, const struct node *node,
                          const char *name)
{
    g_autofree char *path = g_build_path("/", parent->path, name, NULL);
    struct inode *inode = g_hash_table_lookup(inodes->by_path, path);
    if (!inode) {
        inode = g_new(struct inode, 1);
        *inode = (struct inode){
            .node = node, .parent = parent, .name = path + strlen(path) - strlen(name)};
        inode->path = g_steal_pointer(&path);
        parent->references++;
        g_hash_table_add(inodes->all, inode);
        if (is_shared(node))
            g_hash_table_insert(inodes->by_path, inode->path, inode);
    }
    inode->references++;
    return inode;
}

void inode_retire(struct inodes *inodes, struct inode *inode)
{
    if (g_hash_table_lookup(inodes->by_path, inode->path) == inode)
        g_hash_table_remove(inodes->by_path, inode->path);
}

void inode_rename(struct inodes *inodes, struct inode *inode, const char *name)
{
    struct inode *replaced = inode_child(inodes, inode->parent, inode->node, name);
    inode_retire(inodes, replaced);
    inode_release(inodes, replaced, 1);
    inode_retire(inodes, inode);
    inode->successor = inode_child(inodes, inode->parent, inode->node, name);
}

void inode_release(struct inodes *inodes, struct inode *inode, uint64_t references)
{
    while (inode->parent && (inode->references -= references) == 0) {
        /* A successor has the same parent, which its own reference keeps alive. */
        struct inode *next = inode->successor ? inode->successor : inode->parent;
        if (inode->successor)
            inode->parent->references--;
        inode_retire(inodes, inode);
        g_hash_table_remove(inodes->all, inode);
        inode = next;
        references = 1;
    }
}
