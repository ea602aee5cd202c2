#include "features/search/pointer_index.h"

#include "features/search/align.h"

#define AT_ONCE 8192 /* places or pointers between two calls of task_yield */
#define DIGIT_BITS 8
#define DIGITS (1U << DIGIT_BITS)

static bool no_memory(struct emu_error *err)
{
    return emu_fail(err, EMU_TOO_BIG,
                    "there is no memory for so many pointers; use a smaller scope");
}

bool pointer_list_add(struct pointer_list *list, struct pointer pointer, struct emu_error *err)
{
    if (list->count == POINTERS_LIMIT)
        return emu_fail(err, EMU_TOO_BIG,
                        "the scope holds more than %d pointers; use a smaller one, or a larger "
                        "align",
                        POINTERS_LIMIT);
    if (list->count == list->capacity) {
        uint32_t capacity = CLAMP(2 * list->capacity, 64, POINTERS_LIMIT);
        struct pointer *items = g_try_renew(struct pointer, list->items, capacity);
        if (!items)
            return no_memory(err);
        list->items = items;
        list->capacity = capacity;
    }
    list->items[list->count++] = pointer;
    return true;
}

struct gathering {
    const struct pointer_view *view;
    uint32_t target, reach;
    unsigned windows; /* how many of the view's count */
    struct pointer_list *index;
};

static bool is_wanted(const struct gathering *gathering, uint32_t to)
{
    uint64_t furthest = (uint64_t)to + gathering->reach;
    for (unsigned i = 0; i < gathering->windows; i++) {
        const struct bus_window *window =
            &g_array_index(gathering->view->windows, struct bus_window, i);
        if (furthest >= window->bus && to < (uint64_t)window->bus + window->size)
            return true;
    }
    return to <= gathering->target && gathering->target <= furthest;
}

static bool consider(const struct gathering *gathering, uint32_t start, struct emu_error *err)
{
    const struct pointer_view *view = gathering->view;
    uint32_t raw = pointer_view_read(view, start);
    if (raw == 0)
        return true;
    struct pointer pointer = {start, map_unmirror(view->map, raw), UINT32_MAX};
    if (!is_wanted(gathering, pointer.to))
        return true;
    if (pointer.to != raw)
        pointer.room = bus_run(view->map, raw, gathering->reach + view->type.size);
    return pointer_list_add(gathering->index, pointer, err);
}

static bool gather(struct loop *loop, const struct gathering *gathering, struct emu_error *err)
{
    const struct pointer_view *view = gathering->view;
    size_t area_start = 0;
    size_t places = 0;
    for (unsigned i = 0; i < view->areas->len; i++) {
        const struct area *area = &g_array_index(view->areas, struct area, i);
        for (size_t offset = align_first_in(area, view->align);
             offset + view->type.size <= area->size; offset += view->align) {
            if (!consider(gathering, (uint32_t)(area_start + offset), err))
                return false;
            if (++places % AT_ONCE == 0 && !task_yield(loop, err))
                return false;
        }
        area_start += area->size;
    }
    return true;
}

static unsigned digit_of(const struct pointer *pointer, unsigned shift)
{
    return ~pointer->to >> shift & (DIGITS - 1);
}

static bool sort_by_digit(struct loop *loop, const struct pointer *from, struct pointer *to,
                          uint32_t count, unsigned shift, struct emu_error *err)
{
    uint32_t next[DIGITS + 1] = {0};
    for (uint32_t i = 0; i < count; i++) {
        next[digit_of(&from[i], shift) + 1]++;
        if (i % AT_ONCE == 0 && !task_yield(loop, err))
            return false;
    }
    for (unsigned digit = 1; digit < DIGITS; digit++)
        next[digit] += next[digit - 1];
    for (uint32_t i = 0; i < count; i++) {
        to[next[digit_of(&from[i], shift)]++] = from[i];
        if (i % AT_ONCE == 0 && !task_yield(loop, err))
            return false;
    }
    return true;
}

/* A radix sort, since qsort could neither yield nor be interrupted. Equals keep their order. */
static bool sort(struct loop *loop, struct pointer_list *index, struct emu_error *err)
{
    g_autofree struct pointer *spare = g_try_new(struct pointer, index->count + 1);
    if (!spare)
        return no_memory(err);
    for (unsigned shift = 0; shift < 32; shift += 2 * DIGIT_BITS) {
        if (!sort_by_digit(loop, index->items, spare, index->count, shift, err) ||
            !sort_by_digit(loop, spare, index->items, index->count, shift + DIGIT_BITS, err))
            return false;
    }
    return true;
}

bool pointer_index_build(struct loop *loop, const struct pointer_view *view, uint32_t target,
                         uint32_t reach, bool windows_too, struct pointer_list *index,
                         struct emu_error *err)
{
    struct gathering gathering = {view, target, reach, windows_too ? view->windows->len : 0, index};
    return gather(loop, &gathering, err) && sort(loop, index, err);
}

uint32_t pointer_index_below(const struct pointer_list *index, int64_t address)
{
    uint32_t low = 0;
    uint32_t high = index->count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (index->items[middle].to < address)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}
