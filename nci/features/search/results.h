/* What a search, a diff or a pointer scan found, produced a line at a time, since there can be
 * millions. It stays valid whatever happens to what it is of. */
#pragma once

#include "base/loop.h"
#include "model/memory_map.h"

/* Lines to produce or skip between two calls of task_yield. */
#define RESULTS_AT_ONCE 256

struct results {
    uint64_t count;
    /* Appends a line with its line feed; false at the end. With NULL, skips one. */
    bool (*next)(struct results *results, GString *out);
    void (*rewind)(struct results *results);
    void (*free)(struct results *results);

    /* Where the lines go by their places: the areas, and how many lines each has. Else NULL. */
    const GArray *areas;
    const uint64_t *area_counts;
};

struct results *results_none(void);

/* The lines from `first` on that are of one area. */
struct results_part {
    char region[64]; /* "mem" for addresses of no one region */
    unsigned rank;
    uint64_t first, count;
};

/* For results that have areas. Returns an array of struct results_part, none of them empty, in the
 * order in which a game's variables are likely: main RAM, other work RAM, save RAM, the rest. */
GArray *results_parts(const struct results *results, const struct memory_map *map);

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
