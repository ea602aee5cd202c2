#include "backends/libretro/host/save_mirror.h"

#include "backends/libretro/battery.h"

#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>

/* The lowest bit of `version` tells the whole copy; the other may be half written. Pages that are
 * never touched take no memory. */
struct save_mirror {
    _Atomic unsigned version;
    size_t sizes[2];
    char copies[2][LR_BATTERY_LIMIT];
};

size_t save_mirror_size(void)
{
    return sizeof(struct save_mirror);
}

void save_mirror_unmap(struct save_mirror *mirror)
{
    munmap(mirror, save_mirror_size());
}

bool save_mirror_put(struct save_mirror *mirror, const void *data, size_t size)
{
    unsigned whole = mirror->version & 1;
    size = MIN(size, LR_BATTERY_LIMIT);
    if (size == 0 ||
        (size == mirror->sizes[whole] && memcmp(mirror->copies[whole], data, size) == 0))
        return false;
    memcpy(mirror->copies[!whole], data, size);
    mirror->sizes[!whole] = size;
    mirror->version++;
    return true;
}

GByteArray *save_mirror_get(const struct save_mirror *mirror)
{
    GByteArray *copy = g_byte_array_new();
    unsigned version;
    do {
        version = mirror->version;
        size_t size = MIN(mirror->sizes[version & 1], LR_BATTERY_LIMIT);
        g_byte_array_set_size(copy, 0);
        g_byte_array_append(copy, (const guint8 *)mirror->copies[version & 1], (unsigned)size);
        atomic_thread_fence(memory_order_acquire);
    } while (version != mirror->version);
    return copy;
}
