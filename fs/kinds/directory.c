/* Directories: listed once at open, and read as a run of ready-made entries. */
#include "attributes.h"
#include "files.h"

struct directory {
    struct handle handle;
    GString *entries;
};

static void add_entry(struct call *call, GString *entries, const char *name, mode_t type)
{
    struct stat attributes = {.st_ino = inode_number(call->inode->path, name), .st_mode = type};
    size_t start = entries->len;
    size_t size = fuse_add_direntry(call->request, NULL, 0, name, NULL, 0);
    g_string_set_size(entries, start + size);
    fuse_add_direntry(call->request, entries->str + start, size, name, &attributes,
                      (off_t)entries->len);
}

static bool directory_open(struct call *call, struct handle *handle)
{
    GString *entries = ((struct directory *)handle)->entries = g_string_new(NULL);
    add_entry(call, entries, ".", S_IFDIR);
    add_entry(call, entries, "..", S_IFDIR);
    for (const struct node *child = call->inode->node->children; child->kind; child++) {
        if (child->name && (!child->listed || child->listed(call->emu)))
            add_entry(call, entries, child->name, child->kind->type);
        if (!child->list)
            continue;

        g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
        attributes_hurry(call);
        bool ok = child->list(call, names);
        attributes_relax(call, ok);
        /* Without an emulator or a game there is simply nothing to list. */
        enum emu_code code = call->err.code;
        if (!ok && code != EMU_REFUSED && code != EMU_TIMEOUT && code != EMU_NO_GAME &&
            code != EMU_UNSUPPORTED)
            return false;
        for (unsigned i = 0; i < names->len; i++) {
            add_entry(call, entries, names->pdata[i], child->kind->type);
            if (!task_yield(call->fs->loop, &call->err))
                return false;
        }
    }
    return true;
}

/* The kernel drops an entry that is cut short, and asks again from its start. */
static bool directory_read(struct call *call, struct handle *handle, uint64_t offset, size_t size,
                           GString *out)
{
    (void)call;
    files_slice(((struct directory *)handle)->entries, offset, size, out);
    return true;
}

static void directory_release(struct handle *handle)
{
    g_string_free(((struct directory *)handle)->entries, TRUE);
}

const struct kind kind_directory = {
    .type = S_IFDIR,
    .handle_size = sizeof(struct directory),
    .open = directory_open,
    .read = directory_read,
    .release = directory_release,
};
