/* Reading and writing the core's memory, in any space. */
#pragma once

#include "backends/libretro/protocol.h"

struct block {
    uint8_t *bytes;
    size_t size; /* 0 if the core has none */
};

/* Its size can change while the game runs, so ask each time. */
struct block spaces_block(enum lr_space space);

uint64_t spaces_size(int space);

/* The bytes at `address`, of which `length` follow each other; NULL if nothing is there. */
const uint8_t *spaces_find(int space, uint64_t address, size_t *length);

/* Sets the span's `done` and `stop`. */
void spaces_move(struct emu_span *span);

/* An exchange_fn that never fails. */
bool spaces_exchange(void *unused, struct access *accesses, size_t count, struct emu_error *err);
