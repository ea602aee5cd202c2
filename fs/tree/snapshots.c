/* snap/ and ctl/restore. */
#include "features/search/snapshot_store.h"
#include "tree/tree.h"

#include <string.h>

static bool part_list(struct call *call, GPtrArray *names)
{
    g_autoptr(snapshot_t) snapshot =
        snapshot_store_open(call->session, call->inode->name, &call->err);
    for (unsigned i = 0; snapshot && i < snapshot->areas->len; i++)
        g_ptr_array_add(names, g_strdup(g_array_index(snapshot->areas, struct area, i).base));
    return snapshot != NULL;
}

/* With a length of 0, only finds the size. */
static bool part_get(struct call *call, uint64_t offset, void *data, size_t length, size_t *size)
{
    const struct inode *inode = call->inode;
    g_autoptr(snapshot_t) snapshot =
        snapshot_store_open(call->session, inode->parent->name, &call->err);
    const uint8_t *bytes =
        snapshot ? snapshot_region(snapshot, inode->name, size, &call->err) : NULL;
    if (bytes && length > 0) {
        *size = offset < *size ? MIN(length, *size - offset) : 0;
        memcpy(data, bytes + (*size ? offset : 0), *size);
    }
    return bytes != NULL;
}

static bool part_size(struct call *call, uint64_t *size)
{
    size_t found = 0;
    bool ok = part_get(call, 0, NULL, 0, &found);
    *size = found;
    return ok;
}

static bool part_exists(struct call *call)
{
    uint64_t size = 0;
    return part_size(call, &size);
}

static void warn_of_skipped(struct call *call, const char *name)
{
    g_autofree char *skipped = snapshot_store_skipped(call->session, name);
    if (skipped)
        call_warn(call, skipped);
}

static struct results *diff_results(struct call *call)
{
    const char *name = call->inode->parent->name;
    struct results *results = snapshot_store_diff(call->session, name, &call->err);
    if (results)
        warn_of_skipped(call, name);
    return results;
}

static bool snap_exists(struct call *call)
{
    return snapshot_store_exists(call->session, call->inode->name, &call->err);
}

static bool snap_list(struct call *call, GPtrArray *names)
{
    return snapshot_store_list(call->session, names, &call->err);
}

static bool snap_make(struct call *call)
{
    return snapshot_store_take(call->session, call->inode->name, &call->err);
}

static bool snap_remove(struct call *call)
{
    return snapshot_store_delete(call->session, call->inode->name, &call->err);
}

/* Also takes the name as a shell completes it: snap/NAME/. */
bool restore_apply(struct call *call, const char *text)
{
    g_autofree char *name = g_strdup(text + (g_str_has_prefix(text, "snap/") ? 5 : 0));
    if (g_str_has_suffix(name, "/"))
        name[strlen(name) - 1] = '\0';
    if (!snapshot_store_restore(call->session, name, &call->err))
        return false;
    warn_of_skipped(call, name);
    return true;
}

static const struct node part_nodes[] = {
    {"diff", &kind_listing, .results = diff_results},
    {NULL, &kind_memory, .exists = part_exists, .list = part_list, .size = part_size,
     .read = part_get},
    {0},
};

const struct node snapshot_nodes[] = {
    {NULL, &kind_directory, .children = part_nodes, .exists = snap_exists, .list = snap_list,
     .make = snap_make, .remove = snap_remove},
    {0},
};
