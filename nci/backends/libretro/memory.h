/* The game's memory. These are the slots of the same names. */
#pragma once

#include "emulator/backend.h"

bool lr_transfer(void *backend, struct emu_transfer *transfer, struct emu_error *err);
bool lr_space_size(void *backend, int space, uint64_t *size, struct emu_error *err);
bool lr_map(void *backend, struct memory_map *map, struct emu_error *err);
bool lr_extend_map(void *backend, struct memory_map *map, struct emu_error *err);
