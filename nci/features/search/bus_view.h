/* Which bytes of a capture a pointer can name, and by what bus address. No I/O. */
#pragma once

#include "features/game/capture.h"

/* The `size` bytes from `start` on in a capture are those from `bus` on. */
struct bus_window {
    uint32_t start, size, bus;
};

/* The address that shows the byte at `location`, and is no mirror. False if there is none, as in a
 * bank that is switched in and out. */
bool bus_address_of(const struct memory_map *map, struct location location, uint32_t *bus);

/* Returns an array of struct bus_window: at most one for each area, in their order. */
GArray *bus_windows(const struct memory_map *map, const GArray *areas);

/* How many bytes from `bus` on, up to `most`, are those from map_unmirror(bus) on. */
uint32_t bus_run(const struct memory_map *map, uint32_t bus, uint32_t most);
