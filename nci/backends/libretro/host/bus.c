#include "backends/libretro/host/bus.h"

#include <libretro.h>
#include <string.h>

#define DESCRIPTOR_LIMIT 4096U
#define PAGE 256

typedef struct retro_memory_descriptor descriptor;

static descriptor *descriptors;
static unsigned descriptor_count;

static size_t with_lower_bits(size_t bits)
{
    for (unsigned shift = 1; shift < sizeof bits * CHAR_BIT; shift *= 2)
        bits |= bits >> shift;
    return bits;
}

static size_t lowest_bit(size_t bits)
{
    return bits & (~bits + 1);
}

/* Moves the bits of `value` apart, so that those of `gaps` are zero. */
static size_t spread(size_t value, size_t gaps)
{
    for (; gaps; gaps &= gaps - 1) {
        size_t below = lowest_bit(gaps) - 1;
        value = (value & below) | (value & ~below) << 1;
    }
    return value;
}

/* The reverse: takes the bits of `gaps` out. */
static size_t squeeze(size_t value, size_t gaps)
{
    for (; gaps; gaps = (gaps & (gaps - 1)) >> 1) {
        size_t below = lowest_bit(gaps) - 1;
        value = (value & below) | (value >> 1 & ~below);
    }
    return value;
}

/* `lines` has a bit for each address line. False if the descriptor does not fit the scheme. */
static bool complete(descriptor *one, size_t lines)
{
    if (!one->select) {
        if (!one->len || lowest_bit(one->len) != one->len)
            return false;
        one->select = lines & ~spread(one->len - 1, one->disconnect);
    }
    size_t unselected = lines & ~one->select;
    if (!one->len)
        one->len = with_lower_bits(squeeze(unselected, one->disconnect)) + 1;
    if (one->start & ~one->select)
        return false;
    /* The lines above all that it needs make its mirrors. */
    one->disconnect |= unselected & ~with_lower_bits(spread(one->len - 1, one->disconnect));
    return true;
}

/* One whose mask contradicts its start, as mGBA's for all banks of cartridge RAM, covers far more
 * than it means to. It must not hide those after it. */
static void put_last_if_misplaced(unsigned index)
{
    descriptor one = descriptors[index];
    if (!one.select)
        return;
    memmove(&descriptors[index], &descriptors[index + 1],
            (descriptor_count - index - 1) * sizeof one);
    descriptors[descriptor_count - 1] = one;
}

void bus_describe(const struct retro_memory_map *map)
{
    g_free(descriptors);
    descriptor_count = MIN(map->num_descriptors, DESCRIPTOR_LIMIT);
    descriptors = g_memdup2(map->descriptors, descriptor_count * sizeof *descriptors);
    size_t lines = 1;
    for (unsigned i = 0; i < descriptor_count; i++) {
        const descriptor *one = &descriptors[i];
        lines |= one->select ? one->select : one->start + one->len - 1;
    }
    /* After one that does not fit, the rest stay as given. */
    unsigned fitting = 0;
    while (fitting < descriptor_count && complete(&descriptors[fitting], with_lower_bits(lines)))
        fitting++;
    if (fitting < descriptor_count)
        put_last_if_misplaced(fitting);
}

bool bus_exists(void)
{
    return descriptor_count > 0;
}

/* Then it means all between them, although mGBA's mask for OAM leaves out the middle. */
static bool selects_both_ends(const descriptor *one)
{
    size_t last = one->len - 1;
    return !(((one->start + last) ^ one->start) & one->select) &&
           !(with_lower_bits(last) & one->disconnect);
}

static bool index_in(const descriptor *one, size_t address, size_t *index)
{
    if (!one->select) {
        *index = address - one->start;
        return address >= one->start && *index < one->len;
    }
    if ((address ^ one->start) & one->select) {
        *index = address - one->start;
        /* Gambatte's mask for OAM leaves out all but its start. No bank is that small. */
        return *index < one->len && (selects_both_ends(one) || one->len < PAGE);
    }
    *index = squeeze(address - one->start, one->disconnect);
    return *index < one->len;
}

/* How far the addresses from `address` on lead to consecutive bytes of `one`. */
static size_t straight_run(const descriptor *one, size_t address, size_t index)
{
    size_t length = one->len - index;
    size_t period = one->select ? lowest_bit(one->select | one->disconnect) : 0;
    return period ? MIN(length, period - (address & (period - 1))) : length;
}

bool bus_find(uint64_t address, struct bus_stretch *stretch)
{
    size_t unshadowed = SIZE_MAX; /* an earlier descriptor wins wherever it starts */
    for (unsigned i = 0; i < descriptor_count; i++) {
        const descriptor *one = &descriptors[i];
        size_t index;
        if (!index_in(one, (size_t)address, &index)) {
            if (one->start > address)
                unshadowed = MIN(unshadowed, one->start - (size_t)address);
            continue;
        }
        if (!one->ptr)
            return false;
        *stretch = (struct bus_stretch){
            .bytes = (uint8_t *)one->ptr + one->offset + index,
            .length = MIN(straight_run(one, (size_t)address, index), unshadowed),
            .block = one->len - index,
            .constant = one->flags & RETRO_MEMDESC_CONST,
        };
        return true;
    }
    return false;
}
