/* A list of values with what they hold now and held before, produced a line at a time, since there
 * can be millions. It stays valid whatever happens to the search or the snapshot that it is of. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct changes {
    uint64_t count;
    /* Appends "VALUE current previous" and a line feed; false at the end. With NULL, skips one. */
    bool (*next)(struct changes *changes, GString *out);
    void (*rewind)(struct changes *changes);
    void (*free)(struct changes *changes);
};

static inline void changes_free(struct changes *changes)
{
    changes->free(changes);
}

typedef struct changes changes_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(changes_t, changes_free)
