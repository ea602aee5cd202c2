#include "features/search/results.h"

#include "features/game/capture.h"

static bool none_next(struct results *results, GString *out)
{
    (void)results;
    (void)out;
    return false;
}

static void none_rewind(struct results *results)
{
    (void)results;
}

static void none_free(struct results *results)
{
    g_free(results);
}

struct results *results_none(void)
{
    struct results *results = g_new(struct results, 1);
    *results = (struct results){.next = none_next, .rewind = none_rewind, .free = none_free};
    return results;
}

static unsigned rank_of(const struct region *region)
{
    unsigned flags = region ? region->flags : REGION_RAM;
    if (flags & REGION_MAIN)
        return 0;
    if (!(flags & REGION_RAM) || flags & REGION_VIDEO)
        return 3;
    return flags & REGION_SAVE ? 2 : 1;
}

static int by_rank(const void *a, const void *b)
{
    return (int)((const struct results_part *)a)->rank -
           (int)((const struct results_part *)b)->rank;
}

GArray *results_parts(const struct results *results, const struct memory_map *map)
{
    GArray *parts = g_array_new(FALSE, FALSE, sizeof(struct results_part));
    struct results_part part = {0};
    for (unsigned i = 0; i < results->areas->len; i++) {
        const struct area *area = &g_array_index(results->areas, struct area, i);
        const struct region *region = *area->base
                                          ? map_region(map, area->base, NULL)
                                          : map_region_holding(map, &area->start, area->size);
        const char *name = region ? region->name : area->base;
        g_strlcpy(part.region, *name ? name : "mem", sizeof part.region);
        part.rank = rank_of(region);
        part.first += part.count;
        part.count = results->area_counts[i];
        if (part.count > 0)
            g_array_append_val(parts, part);
    }
    g_array_sort(parts, by_rank); /* which keeps the order of equals */
    return parts;
}
