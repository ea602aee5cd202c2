/* Reading a game's memory by the addresses of its standard layout, as librcheevos does. */
#pragma once

#include "model/memory_map.h"

/* Addresses of the standard layout that lead to one run of stored bytes. */
struct sight_range {
    uint32_t start, size;
    int space;
    uint64_t address;
    uint32_t flip; /* the byte at an offset is stored at offset ^ flip */
    bool whole;    /* it has no holes */
};

/* The ranges that can be reached in this game. None overlap. */
GArray *sight_ranges(const struct memory_map *map);

/* From a byte of the game to its first address in the layout, and back. False if there is none. */
bool sight_address_of(const GArray *ranges, const struct location *at, uint32_t *address);
bool sight_location_of(const struct memory_map *map, uint32_t address, struct location *at);

/* The `size` stored bytes from the offset `first` of a range. */
struct sight_stretch {
    const uint8_t *bytes;
    uint32_t first, size;
};

/* Finds a stretch that has `offset`. It is used until the next sight_refresh. */
typedef bool sight_find_fn(void *data, const struct sight_range *range, uint32_t offset,
                           struct sight_stretch *stretch);

#define SIGHT_PAGE 4096U
#define SIGHT_SLOTS 128U

struct sight {
    GArray *ranges;
    sight_find_fn *find;
    void *data;

    bool failed;            /* a read found nothing; the caller clears it */
    uint32_t first_failure; /* the address of the first such read */

    /* The stretch last used in each page. A set reads thousands of values a frame. */
    struct {
        const uint8_t *bytes;
        uint32_t start, size, flip;
    } slots[SIGHT_SLOTS];
};

/* Forgets the stretches, since memory may have moved. */
void sight_refresh(struct sight *sight);

/* librcheevos's peek function: `length` bytes, at most four, as a little-endian number. Where it
 * sets `failed`, the result means nothing. */
uint32_t sight_peek(uint32_t address, uint32_t length, void *sight);
