/* The console's bus, as a core's memory descriptors give it. */
#pragma once

#include "model/span.h"

struct retro_memory_map;

/* Where an address leads. */
struct bus_stretch {
    uint8_t *bytes;
    size_t length; /* the addresses that follow lead to the next bytes, this far */
    size_t block;  /* the bytes from here to the end of the core's block */
    bool constant;
};

/* Copies the descriptors, and fills in what they leave implied as RetroArch does. */
void bus_describe(const struct retro_memory_map *map);

bool bus_exists(void);

/* False if nothing is there. */
bool bus_find(uint64_t address, struct bus_stretch *stretch);
