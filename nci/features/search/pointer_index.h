/* The pointers in a capture, sorted by where they point. No I/O. */
#pragma once

#include "features/search/bus_view.h"
#include "model/type.h"

#define POINTERS_LIMIT 4000000

/* A capture, and how pointers are read from it. */
struct pointer_view {
    const struct memory_map *map;
    GArray *areas;
    GArray *windows; /* the areas' */
    const uint8_t *data;
    struct type type; /* with its order settled */
    unsigned align;
    uint32_t bank; /* where pointers that are too short for a whole address count from */
};

struct pointer {
    uint32_t start; /* in the capture */
    uint32_t to;    /* an address that is no mirror */
    uint32_t room;  /* the bytes from there on that it reaches before its mirror ends */
};

/* All zeros is a valid, empty one. Free `items`. */
struct pointer_list {
    struct pointer *items;
    uint32_t count, capacity;
};

/* Fails with EMU_TOO_BIG past POINTERS_LIMIT. */
bool pointer_list_add(struct pointer_list *list, struct pointer pointer, struct emu_error *err);

/* Fills the empty `index` with the pointers that are at most `reach` before `target` or, with
 * `windows_too`, before a byte of the view's windows. The highest `to` comes first. */
WAITS bool pointer_index_build(struct loop *loop, const struct pointer_view *view, uint32_t target,
                               uint32_t reach, bool windows_too, struct pointer_list *index,
                               struct emu_error *err);

/* The position of the first that points below `address`. */
uint32_t pointer_index_below(const struct pointer_list *index, int64_t address);

/* The address that the pointer at `start` in the capture stands for; 0 if it is null. */
static inline uint32_t pointer_view_read(const struct pointer_view *view, uint32_t start)
{
    const uint8_t *bytes = view->data + start;
    unsigned size = view->type.size;
    uint32_t raw = 0;
    for (unsigned i = 0; i < size; i++)
        raw = raw << 8 | bytes[view->type.order == ORDER_BIG ? i : size - 1 - i];
    return raw ? view->bank + raw : 0;
}
