#include "model/standard_layout.h"

#include "model/rcheevos.h"

#include <string.h>

#define K 1024U
#define M (K * K)

/* The PlayStation 2's layout goes straight on with its scratchpad. */
#define LARGEST_MAIN (32 * M)

/* The layouts that do not simply start with main RAM. They are written out because librcheevos is
 * optional, and its version 10 lacks the later banks of save RAM and the Game Boy Advance's. */
static const struct standard_layout layouts[] = {
    {"game_boy",
     {{0xa000, 8 * K, "sram", 0},
      {0, 64 * K, NULL, 0},
      {0x10000, 24 * K, "wramx", 0},
      {0x16000, 120 * K, "sram", 8 * K}},
     {0xe000, 0xfe00, 0xffff, 0x10000, 0x16000, 0x1c000, 0x24000, 0x34000},
     {0x100, 0x150, 0x9c00, 0xfe00, 0xfea0, 0xff00, 0xff80, 0xffff}},
    {"nes", {{0, 64 * K, NULL, 0}}, {0x8000, 0x10000}, {0x2008, 0x4018, 0x4020}},
    {"game_boy_advance",
     {{0, 32 * K, "iwram", 0}, {0x8000, 256 * K, "ewram", 0}, {0x48000, 64 * K, "sram", 0}},
     {0x48000, 0x58000},
     {0}},
};

/* What follows main RAM in the other layouts. */
static const struct {
    const char *console;
    struct standard_window window;
} sequels[] = {
    {"super_nes", {0x20000, 512 * K, "sram", 0}},   {"mega_drive", {0x10000, 64 * K, "sram", 0}},
    {"master_system", {0x2000, 32 * K, "sram", 0}}, {"playstation", {0x200000, K, "scratchpad", 0}},
    {"gamecube", {0x10000000, 64 * M, "mem2", 0}},
};

const struct standard_layout *standard_layout_of(const struct console *console)
{
    for (size_t i = 0; console && i < G_N_ELEMENTS(layouts); i++) {
        if (strcmp(layouts[i].console, console->id) == 0)
            return &layouts[i];
    }
    return NULL;
}

const struct standard_window *standard_window_at(const struct standard_layout *layout,
                                                 uint32_t address)
{
    for (const struct standard_window *window = layout->windows; window->size; window++) {
        if (address - window->start < window->size)
            return window;
    }
    return NULL;
}

bool standard_offset(const struct console *console, const struct region_spec *region,
                     uint32_t *offset)
{
    const struct standard_layout *layout = standard_layout_of(console);
    *offset = 0;
    if (!layout)
        return region->flags & REGION_MAIN;
    for (const struct standard_window *window = layout->windows; window->size; window++) {
        if (g_strcmp0(window->region, region->name) == 0) {
            *offset = window->start;
            return true;
        }
        if (!window->region && region->bus - window->offset < window->size) {
            *offset = window->start + region->bus - window->offset;
            return true;
        }
    }
    return false;
}

bool standard_main(const struct console *console, uint32_t *offset, uint32_t *size, uint32_t *total)
{
    struct rcheevos_part part;
    *offset = *size = *total = 0;
    for (unsigned i = 0; rcheevos_part_at(console->rcheevos, i, &part); i++) {
        *total = part.start + part.size;
        if (!part.is_system_ram)
            continue;
        if (*size == 0)
            *offset = part.start;
        if (part.start == *offset + *size)
            *size = MIN(*total - *offset, LARGEST_MAIN);
    }
    return *size > 0;
}

bool standard_main_may_end_at(const struct console *console, uint64_t size)
{
    struct rcheevos_part part;
    for (unsigned i = 0; rcheevos_part_at(console->rcheevos, i, &part) && part.is_system_ram; i++) {
        if ((uint64_t)part.start + part.size == size)
            return true;
    }
    return false;
}

/* Of a console without a table of regions, BizHawk's main memory may be another one. */
const struct region *standard_main_region(const struct memory_map *map, uint32_t *start)
{
    const struct region *main = map->console ? map_main_ram(map) : NULL;
    uint32_t size = 0;
    *start = 0;
    if (!main || map->console->regions)
        return main;
    if (!standard_main(map->console, start, &size, &(uint32_t){0}))
        return NULL;
    return size == main->size || standard_main_may_end_at(map->console, main->size) ? main : NULL;
}

static const struct standard_window *window_at(const struct console *console, uint32_t address)
{
    const struct standard_layout *layout = standard_layout_of(console);
    if (layout)
        return standard_window_at(layout, address);
    for (size_t i = 0; i < G_N_ELEMENTS(sequels); i++) {
        const struct standard_window *window = &sequels[i].window;
        if (console_is(console, sequels[i].console) && address - window->start < window->size)
            return window;
    }
    return NULL;
}

bool standard_find(const struct memory_map *map, uint32_t address, const char **region,
                   uint64_t *offset)
{
    const struct standard_window *window = window_at(map->console, address);
    if (window) {
        *region = window->region;
        *offset = address - window->start + window->offset;
        return true;
    }
    uint32_t start = 0;
    const struct region *main = standard_main_region(map, &start);
    if (!main || standard_layout_of(map->console))
        return false;
    *region = main->name;
    *offset = address - start;
    return address >= start && *offset < main->size;
}

GArray *standard_joints(void)
{
    GArray *joints = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    for (size_t i = 0; i < G_N_ELEMENTS(layouts); i++) {
        for (const uint32_t *joint = layouts[i].joints; *joint; joint++)
            g_array_append_vals(joints, &(uint64_t){*joint}, 1);
    }
    struct rcheevos_part part;
    for (int console = 1; console < UCHAR_MAX; console++) {
        for (unsigned i = 0; rcheevos_part_at(console, i, &part); i++)
            g_array_append_vals(joints, &(uint64_t){(uint64_t)part.start + part.size}, 1);
    }
    return joints;
}
