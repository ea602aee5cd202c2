/* Where a game has the addresses of its console's standard layout. */
#include "model/achievements/sight.h"
#include "model/rcheevos.h"
#include "model/standard_layout.h"

/* Most parts of a layout meet at multiples of this. */
#define PAGE 2048U

/* The layout has bytes in the order that libretro cores store them in, which BizHawk does not. */
static bool locate(const struct memory_map *map, uint32_t address, struct sight_range *range)
{
    const char *region = NULL;
    uint64_t offset = 0;
    struct location at;
    if (!standard_find(map, address, &region, &offset) ||
        !map_locate(map, region, (int64_t)offset, 1, false, &at, NULL))
        return false;
    *range = (struct sight_range){
        .start = address,
        .size = 1,
        .space = at.space,
        .address = at.address,
        .flip = (map->console->swap - 1) ^ (at.swap - 1),
        .whole = map_region_holding(map, &at, 1) != NULL,
    };
    return true;
}

/* Whether `next` is where it would be if `range` went on that far. */
static bool is_in_line(const struct sight_range *range, const struct sight_range *next)
{
    return next->space == range->space && next->flip == range->flip &&
           next->whole == range->whole &&
           next->address - range->address == next->start - range->start;
}

static void add(GArray *ranges, struct sight_range range)
{
    struct sight_range *last =
        ranges->len > 0 ? &g_array_index(ranges, struct sight_range, ranges->len - 1) : NULL;
    if (last && range.start == last->start + last->size && is_in_line(last, &range))
        last->size += range.size;
    else
        g_array_append_val(ranges, range);
}

static void add_page(GArray *ranges, const struct memory_map *map, uint32_t start)
{
    struct sight_range first;
    struct sight_range last;
    bool has_first = locate(map, start, &first);
    bool has_last = locate(map, start + PAGE - 1, &last);
    if (has_first && has_last && is_in_line(&first, &last)) {
        first.size = PAGE;
        add(ranges, first);
        return;
    }
    for (uint32_t i = 0; (has_first || has_last) && i < PAGE; i++) {
        if (locate(map, start + i, &first))
            add(ranges, first);
    }
}

static uint32_t layout_end(const struct console *console)
{
    uint32_t end = 0;
    const struct standard_layout *layout = standard_layout_of(console);
    for (const struct standard_window *one = layout ? layout->windows : NULL; one && one->size;
         one++)
        end = MAX(end, one->start + one->size);
    struct rcheevos_part part;
    for (unsigned i = 0; rcheevos_part_at(console->rcheevos, i, &part); i++)
        end = MAX(end, part.start + part.size);
    return end;
}

GArray *sight_ranges(const struct memory_map *map)
{
    GArray *ranges = g_array_new(FALSE, FALSE, sizeof(struct sight_range));
    uint64_t end = map->console ? layout_end(map->console) : 0;
    for (uint64_t start = 0; start < end; start += PAGE)
        add_page(ranges, map, (uint32_t)start);
    return ranges;
}

bool sight_address_of(const GArray *ranges, const struct location *at, uint32_t *address)
{
    for (unsigned i = 0; i < ranges->len; i++) {
        const struct sight_range *range = &g_array_index(ranges, struct sight_range, i);
        uint64_t offset = (at->address ^ (at->swap - 1)) - range->address;
        if (at->space == range->space && offset < range->size) {
            *address = range->start + ((uint32_t)offset ^ range->flip);
            return true;
        }
    }
    return false;
}

bool sight_location_of(const struct memory_map *map, uint32_t address, struct location *at)
{
    const char *region = NULL;
    uint64_t offset = 0;
    return standard_find(map, address, &region, &offset) &&
           map_locate(map, region, (int64_t)(offset ^ (map->console->swap - 1)), 1, false, at,
                      NULL);
}
