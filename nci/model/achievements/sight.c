#include "model/achievements/sight.h"

#include <string.h>

void sight_refresh(struct sight *sight)
{
    memset(sight->slots, 0, sizeof sight->slots);
}

static unsigned slot_of(uint32_t address)
{
    return address / SIGHT_PAGE % SIGHT_SLOTS;
}

static bool fill_slot(struct sight *sight, uint32_t address)
{
    for (unsigned i = 0; i < sight->ranges->len; i++) {
        const struct sight_range *range = &g_array_index(sight->ranges, struct sight_range, i);
        uint32_t offset = address - range->start;
        struct sight_stretch stretch;
        if (offset >= range->size)
            continue;
        if (!sight->find(sight->data, range, offset ^ range->flip, &stretch))
            return false;
        /* Bytes that are stored in reversed groups are of use in whole groups only. */
        if ((stretch.first | stretch.size) & range->flip)
            return false;
        unsigned slot = slot_of(address);
        sight->slots[slot].bytes = stretch.bytes;
        sight->slots[slot].start = range->start + stretch.first;
        sight->slots[slot].size = stretch.size;
        sight->slots[slot].flip = range->flip;
        return true;
    }
    return false;
}

static uint32_t peek_byte(struct sight *sight, uint32_t address)
{
    unsigned slot = slot_of(address);
    if (address - sight->slots[slot].start < sight->slots[slot].size || fill_slot(sight, address))
        return sight->slots[slot]
            .bytes[(address - sight->slots[slot].start) ^ sight->slots[slot].flip];
    if (!sight->failed)
        sight->first_failure = address;
    sight->failed = true;
    return 0;
}

/* Not inlined, so that the usual way through sight_peek saves no registers. */
G_GNUC_NO_INLINE static uint32_t peek_bytes(struct sight *sight, uint32_t address, uint32_t length)
{
    uint32_t value = 0;
    for (uint32_t i = 0; i < MIN(length, 4); i++)
        value |= peek_byte(sight, address + i) << (CHAR_BIT * i);
    return value;
}

uint32_t sight_peek(uint32_t address, uint32_t length, void *data)
{
    struct sight *sight = data;
    unsigned slot = slot_of(address);
    uint64_t offset = address - sight->slots[slot].start;
    uint32_t value;
    if (offset + sizeof value > sight->slots[slot].size || sight->slots[slot].flip)
        return peek_bytes(sight, address, length);
    memcpy(&value, sight->slots[slot].bytes + offset, sizeof value);
    return GUINT32_FROM_LE(value) & (uint32_t)(((uint64_t)1 << (CHAR_BIT * length)) - 1);
}
