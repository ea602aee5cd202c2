/* A list of values with what they hold now and held before, produced a line at a time, since there
 * can be millions. It stays valid whatever happens to the search or the snapshot that it is of. */
#pragma once

#include "base/loop.h"

/* Lines to produce or skip between two calls of task_yield. */
#define RESULTS_AT_ONCE 256

struct results {
    uint64_t count;
    /* Appends "VALUE current previous" and a line feed; false at the end. With NULL, skips one. */
    bool (*next)(struct results *results, GString *out);
    void (*rewind)(struct results *results);
    void (*free)(struct results *results);
};

WAITS static inline bool results_skip(struct results *results, struct loop *loop, uint64_t count,
                                      struct emu_error *err)
{
    for (uint64_t done = 1; done <= count && results->next(results, NULL); done++) {
        if (done % RESULTS_AT_ONCE == 0 && !task_yield(loop, err))
            return false;
    }
    return true;
}

static inline void results_free(struct results *results)
{
    results->free(results);
}

typedef struct results results_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(results_t, results_free)
