/* Reaching the blind stretches of a memory map, where no command can start, by starting on the byte
 * before them: RetroArch then runs on within the descriptor. */
#pragma once

#include "emulator/backend.h"

struct ra_blind {
    uint64_t generation; /* the one that they are of */
    struct stretch stretches[MAP_STRETCHES];
};

/* Whether `transfer` has to take a detour. */
bool ra_blind_is_touched(const struct ra_blind *blind, const struct emu_transfer *transfer);

typedef bool ra_transfer_fn(void *backend, struct emu_transfer *transfer, struct emu_error *err);

/* Does `transfer` by way of `send`. One for any generation is raw, and goes as it is. */
WAITS bool ra_blind_transfer(const struct ra_blind *blind, ra_transfer_fn *send, void *backend,
                             struct emu_transfer *transfer, struct emu_error *err);
