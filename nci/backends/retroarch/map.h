/* RetroArch's share in a game's memory map. These are the slots of the same names. */
#pragma once

#include "emulator/backend.h"

/* Tells only the size of the game's file, where that is on this machine. */
bool ra_map(void *backend, struct memory_map *map, struct emu_error *err);

/* Adds nothing, but notes the blind stretches for the transfers to come. */
bool ra_extend_map(void *backend, struct memory_map *map, struct emu_error *err);
WAITS bool ra_map_transfer(void *backend, struct emu_transfer *transfer, struct emu_error *err);
