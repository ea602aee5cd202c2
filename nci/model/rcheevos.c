#include "model/rcheevos.h"

#ifdef HAVE_RCHEEVOS

#include <rcheevos/rc_consoles.h>

bool rcheevos_is_built_in(void)
{
    return true;
}

bool rcheevos_part_at(int console, unsigned index, struct rcheevos_part *part)
{
    const rc_memory_regions_t *layout = rc_console_memory_regions((uint8_t)console);
    if (!layout || index >= layout->num_regions)
        return false;
    const rc_memory_region_t *theirs = &layout->region[index];
    *part = (struct rcheevos_part){
        .start = theirs->start_address,
        .size = theirs->end_address - theirs->start_address + 1,
        .bus = theirs->real_address,
        .is_system_ram = theirs->type == RC_MEMORY_TYPE_SYSTEM_RAM,
        .is_mirror = theirs->type == RC_MEMORY_TYPE_VIRTUAL_RAM,
    };
    return true;
}

#else

bool rcheevos_is_built_in(void)
{
    return false;
}

bool rcheevos_part_at(int console, unsigned index, struct rcheevos_part *part)
{
    (void)console;
    (void)index;
    (void)part;
    return false;
}

#endif
