/* Where a game's memory is: its regions, and how a place becomes a location. */
#pragma once

#include "model/consoles.h"
#include "model/span.h"

/* Where some bytes are. With `swap` above 1, the byte that the console has at `address` is stored
 * at address ^ (swap - 1). */
struct location {
    int space;
    uint64_t address;
    unsigned swap;
};

struct region {
    char name[64];
    char domain[64]; /* the emulator's own name for the memory that it is of; else empty */
    struct location start;
    uint64_t size;
    unsigned flags; /* enum region_flag */
    bool on_bus;
    uint32_t bus;
};

/* Unchanging once it is filled in. */
struct memory_map {
    const struct console *console; /* NULL if unknown */
    GArray *regions;
    char *hint;      /* why there are no regions, and what to do; else NULL */
    char *unreached; /* see map_unreached */
    bool told;       /* the regions are the emulator's own, and were not probed for */
    bool has_bus;    /* mem shows something */
    uint64_t ram_size;
};

struct memory_map *map_new(void);
struct memory_map *map_ref(struct memory_map *map);
void map_unref(struct memory_map *map);

bool map_equal(const struct memory_map *a, const struct memory_map *b);

void map_add_region(struct memory_map *map, const struct region_spec *spec, struct location start,
                    uint64_t size);

/* A sentence naming the RAM that the console has and no region shows, so that no search covers it;
 * NULL if there is none. It belongs to the map. */
const char *map_unreached(const struct memory_map *map);

bool map_is_big_endian(const struct memory_map *map);

static inline const struct region *map_region_at(const struct memory_map *map, unsigned index)
{
    return &g_array_index(map->regions, struct region, index);
}

/* Fails with EMU_NOT_FOUND, naming the regions that there are. */
const struct region *map_region(const struct memory_map *map, const char *name,
                                struct emu_error *err);

/* NULL if it was not found. */
const struct region *map_main_ram(const struct memory_map *map);

/* The region that has all `length` bytes at `at`, or NULL. */
const struct region *map_region_holding(const struct memory_map *map, const struct location *at,
                                        size_t length);

/* Finds `length` bytes at `offset` of `base`: a region's name, "ram", or NULL for the bus. Sends
 * nothing. With `writing`, a region known to be read-only is refused. */
bool map_locate(const struct memory_map *map, const char *base, int64_t offset, size_t length,
                bool writing, struct location *location, struct emu_error *err);
