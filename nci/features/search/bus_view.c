#include "features/search/bus_view.h"

/* A core may show switched banks beyond the console's bus, where no pointer of the game's leads. */
static bool fits_a_pointer(const struct console *console, uint64_t address)
{
    if (!console || address >> 8 * console->pointer == 0)
        return true;
    for (const struct mirror *mirror = console->mirrors; mirror && mirror->size; mirror++) {
        if (address >= mirror->target && address - mirror->target < mirror->period)
            return true;
    }
    return false;
}

static bool region_address(const struct memory_map *map, const struct region *region,
                           struct location location, uint32_t *bus)
{
    uint64_t address = region->bus + (location.address - region->start.address);
    struct location found;
    if (!region->on_bus || !fits_a_pointer(map->console, address) ||
        !map_locate(map, NULL, (int64_t)address, 1, false, &found, NULL))
        return false;
    *bus = (uint32_t)address;
    if (found.space == location.space)
        return found.address == location.address;
    /* A place on the bus is read there, even where the emulator also has that memory by itself. */
    return found.space == EMU_SPACE_MEM && location.space >= EMU_SPACE_DOMAINS;
}

bool bus_address_of(const struct memory_map *map, struct location location, uint32_t *bus)
{
    const struct region *region = map_region_holding(map, &location, 1);
    if (region)
        return region_address(map, region, location, bus);
    *bus = map_unmirror(map, (uint32_t)location.address);
    return location.space == EMU_SPACE_MEM;
}

/* Whether the byte `offset` after some start is still part of its run. */
typedef bool continues_fn(const struct memory_map *map, struct location start, uint32_t offset);

/* The run has its first byte, and never goes on after a break. */
static uint32_t run_length(const struct memory_map *map, struct location start, uint32_t most,
                           continues_fn *continues)
{
    uint32_t least = continues(map, start, most - 1) ? most : 1;
    while (least < most) {
        uint32_t middle = most - (most - least) / 2;
        if (continues(map, start, middle - 1))
            least = middle;
        else
            most = middle - 1;
    }
    return least;
}

static bool window_continues(const struct memory_map *map, struct location start, uint32_t offset)
{
    struct location later = start;
    later.address += offset;
    uint32_t first = 0;
    uint32_t last = 0;
    return bus_address_of(map, start, &first) && bus_address_of(map, later, &last) &&
           last == (uint64_t)first + offset;
}

GArray *bus_windows(const struct memory_map *map, const GArray *areas)
{
    GArray *windows = g_array_new(FALSE, FALSE, sizeof(struct bus_window));
    struct bus_window window = {0};
    for (unsigned i = 0; i < areas->len; i++) {
        const struct area *area = &g_array_index(areas, struct area, i);
        if (bus_address_of(map, area->start, &window.bus)) {
            window.size = run_length(map, area->start, (uint32_t)area->size, window_continues);
            g_array_append_val(windows, window);
        }
        window.start += (uint32_t)area->size;
    }
    return windows;
}

static bool mirror_continues(const struct memory_map *map, struct location start, uint32_t offset)
{
    uint64_t later = start.address + offset;
    return later < EMU_SPACE_LIMIT &&
           map_unmirror(map, (uint32_t)later) ==
               (uint64_t)map_unmirror(map, (uint32_t)start.address) + offset;
}

uint32_t bus_run(const struct memory_map *map, uint32_t bus, uint32_t most)
{
    return run_length(map, (struct location){EMU_SPACE_MEM, bus, 1}, most, mirror_continues);
}
