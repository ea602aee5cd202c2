/* Lists that can be too long to render whole: made at open, and produced as they are read. */
#include "files.h"

struct listing {
    struct handle handle;
    struct results *results;
    GString *window; /* the text from `start` on that has been produced */
    uint64_t start;
};

static bool listing_open(struct call *call, struct handle *handle)
{
    struct listing *listing = (struct listing *)handle;
    listing->window = g_string_new(NULL);
    listing->results = call->inode->node->results(call);
    return listing->results != NULL;
}

static bool listing_read(struct call *call, struct handle *handle, uint64_t offset, size_t size,
                         GString *out)
{
    (void)call;
    struct listing *listing = (struct listing *)handle;
    GString *window = listing->window;
    if (offset < listing->start) {
        listing->results->rewind(listing->results);
        listing->start = 0;
        g_string_truncate(window, 0);
    }
    do {
        size_t passed = MIN(offset - listing->start, window->len);
        g_string_erase(window, 0, (gssize)passed);
        listing->start += passed;
    } while (listing->start + window->len < offset + size &&
             listing->results->next(listing->results, window));
    files_slice(window, offset - listing->start, size, out);
    return true;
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
