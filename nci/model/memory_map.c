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
                 a->ram_size == b->ram_size && a->regions->len == b->regions->len &&
                 memcmp(&a->quirks, &b->quirks, sizeof a->quirks) == 0;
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

void map_add_off_bus(struct memory_map *map, const char *name, unsigned flags,
                     struct location start, uint64_t size)
{
    struct region region = {.start = start, .size = size, .flags = flags};
    g_strlcpy(region.name, name, sizeof region.name);
    g_array_append_val(map->regions, region);
}

/* The number of regions, if there is none of that name. */
static unsigned index_of(const struct memory_map *map, const char *name)
{
    unsigned index = 0;
    while (index < map->regions->len && strcmp(map_region_at(map, index)->name, name) != 0)
        index++;
    return index;
}

void map_remove_region(struct memory_map *map, const char *name)
{
    unsigned index = index_of(map, name);
    if (index < map->regions->len)
        g_array_remove_index(map->regions, index);
}

void map_resize_region(struct memory_map *map, const char *name, uint64_t size)
{
    unsigned index = index_of(map, name);
    if (index < map->regions->len)
        g_array_index(map->regions, struct region, index).size = size;
}

void map_add_stretch(struct stretch *stretches, uint64_t start, uint64_t size)
{
    unsigned used = 0;
    while (used < MAP_STRETCHES && stretches[used].size > 0)
        used++;
    g_assert(used < MAP_STRETCHES);
    stretches[used] = (struct stretch){(uint32_t)start, (uint32_t)size};
}

const struct stretch *map_stretch_over(const struct stretch *stretches, uint64_t bus,
                                       uint64_t length)
{
    for (unsigned i = 0; i < MAP_STRETCHES && stretches[i].size > 0 && length > 0; i++) {
        if (bus < (uint64_t)stretches[i].start + stretches[i].size &&
            stretches[i].start < bus + length)
            return &stretches[i];
    }
    return NULL;
}

bool map_check_blind_write(const struct stretch *blind, uint64_t bus, size_t length,
                           struct emu_error *err)
{
    if (bus < blind->start && bus + length <= blind->start + MAP_BLIND_REACH)
        return true;
    return emu_fail(err, EMU_READ_ONLY,
                    "this core's map lets RetroArch read 0x%x to 0x%x, but not write there; use "
                    "another core, or the built-in emulator",
                    blind->start, blind->start + blind->size - 1);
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
    unsigned index = index_of(map, name);
    if (index < map->regions->len)
        return map_region_at(map, index);
    if (!err)
        return NULL;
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

/* The region whose further banks `name` stands for, if it has them itself. */
static const struct region *whole_of(const struct memory_map *map, const char *name,
                                     uint64_t *offset)
{
    if (!g_str_has_suffix(name, "x"))
        return NULL;
    g_autofree char *first = g_strndup(name, strlen(name) - 1);
    const struct region *whole = map_region(map, first, NULL);
    const struct region_spec *window = console_region(map->console, first);
    if (!whole || !window || whole->size <= window->size)
        return NULL;
    *offset += window->size;
    return whole;
}

const struct region *map_bank(const struct memory_map *map, const char *name, uint64_t *offset,
                              struct emu_error *err)
{
    const struct region *region = map_region(map, name, NULL);
    if (!region) {
        region = whole_of(map, name, offset);
        return region ? region : map_region(map, name, err);
    }
    if (*offset < region->size)
        return region;
    g_autofree char *further = g_strconcat(name, "x", NULL);
    const struct region *banks = map_region(map, further, NULL);
    if (!banks)
        return region;
    *offset -= region->size;
    return banks;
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

uint32_t map_unmirror(const struct memory_map *map, uint32_t address)
{
    if (console_is(map->console, "super_nes"))
        return snes_unmirror(map->quirks.snes, address);
    return map->console ? console_unmirror(map->console, address) : address;
}

/* Whether the bytes from `address` on are those from its mirror's target on. */
static bool is_one_run(const struct memory_map *map, uint32_t address, size_t length)
{
    uint32_t last = (uint32_t)(length - 1);
    return map_unmirror(map, address + last) == map_unmirror(map, address) + last;
}

/* Where the bytes are no one region's, and so are taken from mem as they come. */
static bool check_raw(const struct memory_map *map, uint32_t address, size_t length,
                      struct emu_error *err)
{
    const struct stretch *wrong = map_stretch_over(map->quirks.misleading, address, length);
    if (!wrong && !snes_is_upper_rom(map->quirks.snes, address))
        return true;
    return emu_fail(err, EMU_UNMAPPED,
                    "at 0x%x this core's map does not show what the console has there",
                    wrong ? MAX(address, wrong->start) : address);
}

static bool locate_outside_regions(const struct memory_map *map, uint32_t address, size_t length,
                                   bool writing, struct location *location, struct emu_error *err)
{
    const struct region *save = map->quirks.snes ? map_region(map, "sram", NULL) : NULL;
    uint64_t offset = 0;
    if (save && snes_save_offset(map->quirks.snes, address, save->size, &offset))
        return locate_in(save, offset, length, writing, location, err);
    if (!map->quirks.snes)
        return check_raw(map, address, length, err);
    location->address = map_unmirror(map, address);
    if (!is_one_run(map, address, length))
        return emu_fail(err, EMU_UNMAPPED, "%zu bytes at 0x%x go past this mirror of the ROM",
                        length, address);
    return check_raw(map, address, length, err);
}

static bool locate_on_bus(const struct memory_map *map, uint32_t address, size_t length,
                          bool writing, struct location *location, struct emu_error *err)
{
    uint32_t real = map_unmirror(map, address);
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
        bool runs_on = !fits || !is_one_run(map, address, length);
        if (runs_on && map->has_bus && region->start.swap == 1)
            return locate_in(region, inside, 1, writing, &(struct location){0}, err) &&
                   check_raw(map, address, length, err);
        if (runs_on && fits)
            return emu_fail(err, EMU_UNMAPPED, "%zu bytes at 0x%x go past this mirror of %s",
                            length, address, region->name);
        return locate_in(region, inside, length, writing, location, err);
    }
    if (map->has_bus && !swapped)
        return locate_outside_regions(map, address, length, writing, location, err);
    if (map->has_bus)
        return emu_fail(err, EMU_UNMAPPED,
                        "0x%x is in no region, so its byte order is unknown; mem has its raw bytes",
                        address);
    return emu_fail(err, map->hint ? EMU_UNSUPPORTED : EMU_UNMAPPED,
                    "this core has no memory map, and 0x%x is in no known region; %s", address,
                    map->hint ? map->hint : "use REGION:OFFSET or ram:OFFSET");
}

static bool locate(const struct memory_map *map, const char *base, uint64_t offset, size_t length,
                   bool writing, struct location *location, struct emu_error *err)
{
    if (!base)
        return locate_on_bus(map, (uint32_t)offset, length, writing, location, err);
    if (strcmp(base, "ram") == 0)
        return locate_in_ram(map, offset, length, writing, location, err);
    const struct region *region = map_bank(map, base, &offset, err);
    return region && locate_in(region, offset, length, writing, location, err);
}

bool map_locate(const struct memory_map *map, const char *base, int64_t offset, size_t length,
                bool writing, struct location *location, struct emu_error *err)
{
    if (offset < 0 || (uint64_t)offset + length > EMU_SPACE_LIMIT)
        return emu_fail(err, EMU_UNMAPPED, "the place lies outside 32-bit addresses");
    if (!locate(map, base, (uint64_t)offset, length, writing, location, err))
        return false;
    if (!writing || location->space != EMU_SPACE_MEM)
        return true;
    const struct stretch *blind = map_stretch_over(map->quirks.blind, location->address, length);
    return !blind || map_check_blind_write(blind, location->address, length, err);
}
