/* Else the header would give mmap the name mmap64. */
#undef _FILE_OFFSET_BITS
#undef _TIME_BITS

#include "backends/libretro/host/prefault.h"

#include <stdatomic.h>
#include <sys/mman.h>

#define LARGEST ((size_t)1024 * 1024)

static _Atomic bool prefaulting;

void prefault_switch(bool on)
{
    prefaulting = on;
}

/* It takes the place of the C library's, as the functions of clock.c do. */
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
void *mmap(void *address, size_t length, int protection, int flags, int fd, off_t offset)
{
    if (prefaulting && length <= LARGEST && flags == (MAP_PRIVATE | MAP_ANONYMOUS))
        flags |= MAP_POPULATE;
    return mmap64(address, length, protection, flags, fd, offset);
}
