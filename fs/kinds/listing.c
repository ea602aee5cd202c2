/* Lists that can be too long to render whole: made at open, and produced as they are read. */
#include "files.h"

struct listing {
    struct handle handle;
    struct results *results;
    GString *window; /* the text from `start` on that has been produced */
    uint64_t start;
    struct task_lock reading; /* threads that share the descriptor can read at once */
};

static bool listing_open(struct call *call, struct handle *handle)
{
    struct listing *listing = (struct listing *)handle;
    listing->window = g_string_new(NULL);
    listing->results = call->inode->node->results(call);
    return listing->results != NULL;
}

/* Moves the window so that it starts at `offset`, and has `size` bytes if the list does. */
static bool produce(struct call *call, struct listing *listing, uint64_t offset, size_t size)
{
    GString *window = listing->window;
    if (offset < listing->start) {
        listing->results->rewind(listing->results);
        listing->start = 0;
        g_string_truncate(window, 0);
    }
    for (unsigned lines = 1;; lines++) {
        size_t passed = MIN(offset - listing->start, window->len);
        g_string_erase(window, 0, (gssize)passed);
        listing->start += passed;
        if (listing->start + window->len >= offset + size ||
            !listing->results->next(listing->results, window))
            return true;
        if (lines % RESULTS_AT_ONCE == 0 && !task_yield(call->fs->loop, &call->err))
            return false;
    }
}

static bool listing_read(struct call *call, struct handle *handle, uint64_t offset, size_t size,
                         GString *out)
{
    struct listing *listing = (struct listing *)handle;
    if (!task_lock(call->fs->loop, &listing->reading, &call->err))
        return false;
    bool ok = produce(call, listing, offset, size);
    if (ok)
        files_slice(listing->window, offset - listing->start, size, out);
    task_unlock(&listing->reading);
    return ok;
}

static void listing_release(struct handle *handle)
{
    struct listing *listing = (struct listing *)handle;
    g_clear_pointer(&listing->results, results_free);
    g_string_free(listing->window, TRUE);
}

const struct kind kind_listing = {
    .type = S_IFREG,
    .handle_size = sizeof(struct listing),
    .open = listing_open,
    .read = listing_read,
    .release = listing_release,
};
