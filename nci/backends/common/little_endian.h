/* The numbers in RetroArch's files. */
#pragma once

#include <stddef.h>
#include <stdint.h>

static inline uint64_t lr_get_number(const uint8_t *bytes, size_t count)
{
    uint64_t value = 0;
    while (count-- > 0)
        value = value << 8 | bytes[count];
    return value;
}

static inline void lr_put_number(uint8_t *bytes, size_t count, uint64_t value)
{
    for (size_t i = 0; i < count; i++, value >>= 8)
        bytes[i] = (uint8_t)value;
}
