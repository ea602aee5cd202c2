/* All that is taken from librcheevos, which a build may lack. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* One stretch of a console's standard achievements layout. */
struct rcheevos_part {
    uint32_t start, size;
    uint32_t bus;
    bool is_system_ram, is_mirror;
};

bool rcheevos_is_built_in(void);

/* The parts of the console with librcheevos's number `console`, in turn; false past the last. */
bool rcheevos_part_at(int console, unsigned index, struct rcheevos_part *part);
