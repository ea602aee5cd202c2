#include "features/search/diff.h"

#include <string.h>

#define BLOCK ((size_t)4096)

struct diff {
    struct results results;
    struct snapshot *snapshot;
    uint8_t *now;
    size_t size;
    uint64_t *area_counts;

    size_t at, area_start;
    unsigned area;
};

static bool diff_next(struct results *results, GString *out)
{
    struct diff *diff = (struct diff *)results;
    const uint8_t *before = diff->snapshot->data;
    while (diff->at < diff->size && diff->now[diff->at] == before[diff->at]) {
        bool same_block = diff->at % BLOCK == 0 && diff->size - diff->at >= BLOCK &&
                          memcmp(diff->now + diff->at, before + diff->at, BLOCK) == 0;
        diff->at += same_block ? BLOCK : 1;
    }
    if (diff->at == diff->size)
        return false;

    const struct area *areas = (const struct area *)(void *)diff->snapshot->areas->data;
    while (diff->at - diff->area_start >= areas[diff->area].size)
        diff->area_start += areas[diff->area++].size;
    if (out) {
        g_string_append(out, "u8@");
        area_name_place(&areas[diff->area], diff->at - diff->area_start, out);
        g_string_append_printf(out, " %u %u\n", diff->now[diff->at], before[diff->at]);
    }
    diff->at++;
    return true;
}

static void diff_rewind(struct results *results)
{
    struct diff *diff = (struct diff *)results;
    diff->at = diff->area_start = diff->area = 0;
}

static void diff_free(struct results *results)
{
    struct diff *diff = (struct diff *)results;
    snapshot_unref(diff->snapshot);
    g_free(diff->now);
    g_free(diff->area_counts);
    g_free(diff);
}

static bool count(struct loop *loop, struct diff *diff, struct emu_error *err)
{
    const GArray *areas = diff->snapshot->areas;
    const uint8_t *now = diff->now;
    const uint8_t *before = diff->snapshot->data;
    size_t at = 0;
    for (unsigned area = 0; area < areas->len; area++) {
        size_t area_end = at + g_array_index(areas, struct area, area).size;
        uint64_t changed = 0;
        while (at < area_end) {
            for (size_t end = MIN(at + BLOCK, area_end); at < end; at++)
                changed += now[at] != before[at];
            if (!task_yield(loop, err))
                return false;
        }
        diff->area_counts[area] = changed;
        diff->results.count += changed;
    }
    return true;
}

struct results *diff_new(struct loop *loop, struct snapshot *snapshot, uint8_t *now,
                         struct emu_error *err)
{
    struct diff *diff = g_new(struct diff, 1);
    *diff = (struct diff){
        .results = {.next = diff_next, .rewind = diff_rewind, .free = diff_free},
        .snapshot = snapshot_ref(snapshot),
        .now = now,
        .size = capture_size(snapshot->areas),
        .area_counts = g_new(uint64_t, snapshot->areas->len),
    };
    diff->results.areas = snapshot->areas;
    diff->results.area_counts = diff->area_counts;
    if (count(loop, diff, err))
        return &diff->results;
    diff_free(&diff->results);
    return NULL;
}
