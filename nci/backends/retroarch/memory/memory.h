/* What is known of the shape of RetroArch's two address spaces. */
#pragma once

#include "backends/retroarch/memory/ramspace.h"

/* No command to the memory map crosses a multiple of this. A descriptor can be longer than the
 * window through which the bus shows it, and RetroArch would carry on inside the descriptor. */
#define MEMORY_BANK 8192

struct ra_memory {
    struct ra_link *link;
    int64_t timeout;
    struct ra_ramspace ram;
    GArray *descriptor_ends; /* seen so far; a stale one only costs a command */
};

void ra_memory_init(struct ra_memory *memory, struct ra_link *link, int64_t timeout);
void ra_memory_clear(struct ra_memory *memory);

WAITS bool ra_memory_size(struct ra_memory *memory, int space, uint64_t *size,
                          struct emu_error *err);

enum emu_code ra_memory_stop_of(enum ra_wire_fault fault);

static inline struct ra_link_call ra_memory_call(enum ra_wire_verb verb, uint64_t address,
                                                 uint64_t length, const uint8_t *data,
                                                 uint8_t *into)
{
    return (struct ra_link_call){
        .command = {.verb = verb,
                    .number = (uint32_t)address,
                    .length = (uint32_t)length,
                    .data = data},
        .into = into,
    };
}
