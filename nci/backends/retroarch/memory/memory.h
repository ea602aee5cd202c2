/* What is known of the shape of RetroArch's two address spaces. */
#pragma once

#include "backends/retroarch/memory/ramspace.h"

/* No command to the memory map crosses a multiple of this. A descriptor can be longer than the
 * window through which the bus shows it, and RetroArch would carry on inside the descriptor. */
#define MEMORY_BANK 8192

struct memory {
    struct link *link;
    int64_t timeout;
    struct ramspace ram;
    GArray *descriptor_ends; /* seen so far; a stale one only costs a command */
};

void memory_init(struct memory *memory, struct link *link, int64_t timeout);
void memory_clear(struct memory *memory);

bool memory_size(struct memory *memory, int space, uint64_t *size, struct emu_error *err);

enum emu_code memory_stop_of(enum wire_fault fault);

static inline struct link_call memory_call(enum wire_verb verb, uint64_t address, uint64_t length,
                                           const uint8_t *data, uint8_t *into)
{
    return (struct link_call){
        .command = {.verb = verb,
                    .number = (uint32_t)address,
                    .length = (uint32_t)length,
                    .data = data},
        .into = into,
    };
}
