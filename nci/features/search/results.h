/* A list of values with what they hold now and held before, produced a line at a time, since there
 * can be millions. It stays valid whatever happens to the search or the snapshot that it is of. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct results {
    uint64_t count;
    /* Appends "VALUE current previous" and a line feed; false at the end. With NULL, skips one. */
    bool (*next)(struct results *results, GString *out);
    void (*rewind)(struct results *results);
    void (*free)(struct results *results);
};

static inline void results_free(struct results *results)
{
    results->free(results);
}

typedef struct results results_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(results_t, results_free)
