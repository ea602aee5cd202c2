/* Where a game's memory is: its regions, and how a place becomes a location. */
#pragma once

#include "model/consoles.h"
#include "model/snes_bus.h"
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

/* A stretch of the bus. Lists of them have MAP_STRETCHES entries, the unused ones empty. */
struct stretch {
    uint32_t start, size;
};

#define MAP_STRETCHES 4

/* How far a write can run on into a blind stretch: what one command holds on any link. */
#define MAP_BLIND_REACH 400

/* Where a core's map is not the console's bus. Plain data. */
struct bus_quirks {
    struct stretch misleading[MAP_STRETCHES]; /* other memory shows there, but for any region */
    struct stretch blind[MAP_STRETCHES];      /* a command can run on into these, not start there */
    enum snes_cartridge snes;
};

/* What a cartridge's header states; all zeros where none was read. */
struct cartridge {
    bool known, colour; /* of a Game Boy's */
    uint64_t ram_size;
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
    struct bus_quirks quirks;
    struct cartridge cartridge;

    /* What a back end may know beforehand. */
    bool knows_blocks; /* ram is `system_size` bytes of system RAM, and then save RAM */
    uint64_t system_size;
    uint64_t file_size; /* of the game, or 0 */
};

struct memory_map *map_new(void);
struct memory_map *map_ref(struct memory_map *map);
void map_unref(struct memory_map *map);

bool map_equal(const struct memory_map *a, const struct memory_map *b);

void map_add_region(struct memory_map *map, const struct region_spec *spec, struct location start,
                    uint64_t size);
void map_add_off_bus(struct memory_map *map, const char *name, unsigned flags,
                     struct location start, uint64_t size);

/* These do nothing if there is no such region. */
void map_remove_region(struct memory_map *map, const char *name);
void map_resize_region(struct memory_map *map, const char *name, uint64_t size);

void map_add_stretch(struct stretch *stretches, uint64_t start, uint64_t size);

/* The first of a list that has any of these bytes, or NULL. */
const struct stretch *map_stretch_over(const struct stretch *stretches, uint64_t bus,
                                       uint64_t length);

/* Fails with EMU_READ_ONLY unless one command can do this write into `blind`. */
bool map_check_blind_write(const struct stretch *blind, uint64_t bus, size_t length,
                           struct emu_error *err);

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

/* A memory's further banks are the region of its name with an x appended, or on BizHawk the rest of
 * its own. Given `*offset` counted from the start of `name`, returns the region that has that byte,
 * and makes it an offset in that. Fails as map_region does. */
const struct region *map_bank(const struct memory_map *map, const char *name, uint64_t *offset,
                              struct emu_error *err);

/* The bus address that `address` is a mirror of, or itself. */
uint32_t map_unmirror(const struct memory_map *map, uint32_t address);

/* Finds `length` bytes at `offset` of `base`: a region's name, "ram", or NULL for the bus. Sends
 * nothing. With `writing`, a region known to be read-only is refused. */
bool map_locate(const struct memory_map *map, const char *base, int64_t offset, size_t length,
                bool writing, struct location *location, struct emu_error *err);
