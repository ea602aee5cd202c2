#include "backends/retroarch/memory/memory.h"

#include "backends/retroarch/link/addresses.h"

void ra_memory_init(struct ra_memory *memory, struct ra_link *link, int64_t timeout)
{
    *memory =
        (struct ra_memory){.link = link, .timeout = timeout, .descriptor_ends = ra_addresses_new()};
    ra_ramspace_init(&memory->ram, link);
}

void ra_memory_clear(struct ra_memory *memory)
{
    ra_ramspace_clear(&memory->ram);
    g_array_unref(memory->descriptor_ends);
}

enum emu_code ra_memory_stop_of(enum ra_wire_fault fault)
{
    return fault == WIRE_READ_ONLY ? EMU_READ_ONLY
           : fault == WIRE_NO_MAP  ? EMU_UNSUPPORTED
                                   : EMU_UNMAPPED;
}

bool ra_memory_size(struct ra_memory *memory, int space, uint64_t *size, struct emu_error *err)
{
    *size = EMU_SPACE_LIMIT;
    if (space == EMU_SPACE_MEM)
        return true;
    if (!ra_ramspace_is_fresh(&memory->ram) && !ra_ramspace_refresh(&memory->ram, err))
        return false;
    *size = ra_ramspace_size(&memory->ram);
    return true;
}
