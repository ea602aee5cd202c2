#include "model/memory_map.h"

#include <inttypes.h>
#include <string.h>

struct memory_map *map_new(void)
{
    struct memory_map *map = g_rc_box_new0(struct memory_map);
    map->regions = g_array_new(FALSE, FALSE, sizeof(struct region));
    return map;
}

struct memory_map *map_ref(struct memory_map *map)
{
    return g_rc_box_acquire(map);
}

static void map_clear(void *data)
{
    struct memory_map *map = data;
    g_array_unref(map->regions);
    g_free(map->hint);
    g_free(map->unreached);
}

void map_unref(struct memory_map *map)
{
    g_rc_box_release_full(map, map_clear);
}

static bool is_same_region(const struct region *a, const struct region *b)
{
    return strcmp(a->name, b->name) == 0 && a->start.space == b->start.space &&
           a->start.address == b->start.address && a->size == b->size && a->flags == b->flags;
}

bool map_equal(const struct memory_map *a, const struct memory_map *b)
{
    bool equal = a->console == b->console && a->has_bus == b->has_bus &&
                 a->ram_size == b->ram_size && a->regions->len == b->regions->len;
    for (unsigned i = 0; equal && i < a->regions->len; i++)
        equal = is_same_region(map_region_at(a, i), map_region_at(b, i));
    return equal;
}

void map_add_region(struct memory_map *map, const struct region_spec *spec, struct location start,
                    uint64_t size)
{
    struct region region = {
        .start = start, .size = size, .flags = spec->flags, .on_bus = true, .bus = spec->bus};
    g_strlcpy(region.name, spec->name, sizeof region.name);
    g_array_append_val(map->regions, region);
}

const char *map_unreached(const struct memory_map *map)
{
    return map->unreached;
}

bool map_is_big_endian(const struct memory_map *map)
{
    return map->console && map->console->big_endian;
}

const struct region *map_region(const struct memory_map *map, const char *name,
                                struct emu_error *err)
{
    for (unsigned i = 0; i < map->regions->len; i++) {
        if (strcmp(map_region_at(map, i)->name, name) == 0)
            return map_region_at(map, i);
    }
    g_autoptr(GString) names = g_string_new("this game has:");
    for (unsigned i = 0; i < map->regions->len; i++)
        g_string_append_printf(names, " %s", map_region_at(map, i)->name);
    emu_fail(err, EMU_NOT_FOUND, "there is no region \"%s\"; %s", name,
             map->hint ? map->hint : names->str);
    return NULL;
}

const struct region *map_main_ram(const struct memory_map *map)
{
    for (unsigned i = 0; i < map->regions->len; i++) {
        if (map_region_at(map, i)->flags & REGION_MAIN)
            return map_region_at(map, i);
    }
    return NULL;
}

const struct region *map_region_holding(const struct memory_map *map, const struct location *at,
                                        size_t length)
{
    for (unsigned i = 0; i < map->regions->len; i++) {
        const struct region *region = map_region_at(map, i);
        if (at->space == region->start.space && at->address >= region->start.address &&
            at->address + length <= region->start.address + region->size)
            return region;
    }
    return NULL;
}

static bool locate_in(const struct region *region, uint64_t offset, size_t length, bool writing,
                      struct location *location, struct emu_error *err)
{
    if (offset >= region->size || length > region->size - offset)
        return emu_fail(err, EMU_UNMAPPED,
                        "%zu bytes at 0x%" PRIx64 " do not fit in %s, whose size is 0x%" PRIx64,
                        length, offset, region->name, region->size);
    if (writing && !(region->flags & REGION_WRITABLE))
        return emu_fail(err, EMU_READ_ONLY, "%s is read-only", region->name);
    *location = region->start;
    location->address += offset;
    return true;
}

/* Within main RAM, even a place in ram is in the console's byte order. The swapped consoles have it
 * at the start of ram, in both layouts, also where their region goes by the map. */
static bool locate_in_ram(const struct memory_map *map, uint64_t offset, size_t length,
                          bool writing, struct location *location, struct emu_error *err)
{
    *location = (struct location){EMU_SPACE_RAM, offset, 1};
    for (unsigned i = 0; i < map->regions->len; i++) {
        const struct region *region = map_region_at(map, i);
        if (region->flags & REGION_MAIN && region->start.swap > 1 && offset < region->size) {
            struct region through_ram = *region;
            through_ram.start.space = EMU_SPACE_RAM;
            through_ram.start.address = 0;
            return locate_in(&through_ram, offset, length, writing, location, err);
        }
    }
    return true;
}

/* Whether the bytes from `address` on are those from its mirror's target on. */
static bool is_one_run(const struct console *console, uint32_t address, size_t length)
{
    uint32_t last = (uint32_t)(length - 1);
    return console_unmirror(console, address + last) == console_unmirror(console, address) + last;
}

static bool locate_on_bus(const struct memory_map *map, uint32_t address, size_t length,
                          bool writing, struct location *location, struct emu_error *err)
{
    uint32_t real = map->console ? console_unmirror(map->console, address) : address;
    bool swapped = false;
    *location = (struct location){EMU_SPACE_MEM, address, 1};
    for (unsigned i = 0; i < map->regions->len; i++) {
        const struct region *region = map_region_at(map, i);
        uint32_t inside = real - region->bus;
        swapped |= region->start.swap > 1;
        if (!region->on_bus || real < region->bus || inside >= region->size)
            continue;
        /* The bus itself knows better which bank is in, and what follows a region. */
        if (map->has_bus && region->start.space >= EMU_SPACE_DOMAINS &&
            !(region->flags & REGION_MAIN))
            return true;
        bool fits = length <= region->size - inside;
        bool runs_on = !fits || (map->console && !is_one_run(map->console, address, length));
        if (runs_on && map->has_bus && region->start.swap == 1)
            return locate_in(region, inside, 1, writing, &(struct location){0}, err);
        if (runs_on && fits)
            return emu_fail(err, EMU_UNMAPPED, "%zu bytes at 0x%x go past this mirror of %s",
                            length, address, region->name);
        return locate_in(region, inside, length, writing, location, err);
    }
    if (map->has_bus && !swapped)
        return true;
    if (map->has_bus)
        return emu_fail(err, EMU_UNMAPPED,
                        "0x%x is in no region, so its byte order is unknown; mem has its raw bytes",
                        address);
    return emu_fail(err, map->hint ? EMU_UNSUPPORTED : EMU_UNMAPPED,
                    "this core has no memory map, and 0x%x is in no known region; %s", address,
                    map->hint ? map->hint : "use REGION:OFFSET or ram:OFFSET");
}

bool map_locate(const struct memory_map *map, const char *base, int64_t offset, size_t length,
                bool writing, struct location *location, struct emu_error *err)
{
    if (offset < 0 || (uint64_t)offset + length > EMU_SPACE_LIMIT)
        return emu_fail(err, EMU_UNMAPPED, "the place lies outside 32-bit addresses");
    if (!base)
        return locate_on_bus(map, (uint32_t)offset, length, writing, location, err);
    if (strcmp(base, "ram") == 0)
        return locate_in_ram(map, (uint64_t)offset, length, writing, location, err);
    const struct region *region = map_region(map, base, err);
    return region && locate_in(region, (uint64_t)offset, length, writing, location, err);
}
