/* Times a search's comparison alone. Usage: bench_compare BYTES TYPE FILTER...
 * Prints the median milliseconds of each filter, on memory whose every place is a candidate. */
#include "features/search/candidates.h"

#include <stdio.h>
#include <stdlib.h>

#define RUNS 9

static int by_time(const void *a, const void *b)
{
    return (*(const int64_t *)a > *(const int64_t *)b) -
           (*(const int64_t *)a < *(const int64_t *)b);
}

static uint8_t *random_bytes(size_t size, uint32_t seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    uint8_t *bytes = g_malloc(size);
    for (size_t i = 0; i < size; i++)
        bytes[i] = (uint8_t)g_rand_int(random);
    return bytes;
}

static bool time_filter(const struct candidates *all, const struct filter *filter,
                        const uint8_t *now, struct emu_error *err)
{
    int64_t times[RUNS];
    for (size_t run = 0; run < RUNS; run++) {
        int64_t start = g_get_monotonic_time();
        struct candidates *kept =
            candidates_filter(all, filter, now, &(struct first_capture){.oldest = all}, err);
        times[run] = g_get_monotonic_time() - start;
        if (!kept)
            return false;
        candidates_unref(kept);
    }
    qsort(times, RUNS, sizeof *times, by_time);
    int64_t median = times[RUNS / 2];
    printf("%.3f\n", (double)median / 1000);
    return true;
}

static bool time_all(size_t size, const char *type_text, char **filters, struct emu_error *err)
{
    struct type type;
    if (!type_parse(type_text, &type, err))
        return false;
    type = type_ordered(type, false);
    g_autoptr(GArray) areas = g_array_new(FALSE, FALSE, sizeof(struct area));
    g_array_append_vals(areas, &(struct area){.size = size}, 1);
    g_autofree uint8_t *before = random_bytes(size, 1);
    g_autofree uint8_t *now = random_bytes(size, 2);
    struct candidates *all = candidates_all(areas, type.size, 1, before, err);
    if (!all)
        return false;
    bool ok = true;
    for (struct filter filter; ok && *filters; filters++)
        ok = filter_parse_for_search(*filters, &type, &filter, err) &&
             time_filter(all, &filter, now, err);
    candidates_unref(all);
    return ok;
}

int main(int argc, char **argv)
{
    struct emu_error err;
    if (argc < 4) {
        g_printerr("usage: bench_compare BYTES TYPE FILTER...\n");
        return 2;
    }
    if (time_all(g_ascii_strtoull(argv[1], NULL, 10), argv[2], argv + 3, &err))
        return 0;
    g_printerr("bench_compare: %s\n", err.text);
    return 1;
}
