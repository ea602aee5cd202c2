#include "backends/retroarch/memory/memory.h"

#include "backends/retroarch/link/addresses.h"

void memory_init(struct memory *memory, struct link *link, int64_t timeout)
{
    *memory = (struct memory){.link = link, .timeout = timeout, .descriptor_ends = addresses_new()};
    ramspace_init(&memory->ram, link);
}

void memory_clear(struct memory *memory)
{
    ramspace_clear(&memory->ram);
    g_array_unref(memory->descriptor_ends);
}

enum emu_code memory_stop_of(enum wire_fault fault)
{
    return fault == WIRE_READ_ONLY ? EMU_READ_ONLY
           : fault == WIRE_NO_MAP  ? EMU_UNSUPPORTED
                                   : EMU_UNMAPPED;
}

bool memory_size(struct memory *memory, int space, uint64_t *size, struct emu_error *err)
{
    *size = EMU_SPACE_LIMIT;
    if (space == EMU_SPACE_MEM)
        return true;
    if (!ramspace_is_fresh(&memory->ram) && !ramspace_refresh(&memory->ram, err))
        return false;
    *size = ramspace_size(&memory->ram);
    return true;
}
