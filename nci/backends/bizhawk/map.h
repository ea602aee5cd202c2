/* A game's domains as its regions. backend.h states what this is. */
#pragma once

#include "backends/bizhawk/bizhawk.h"

bool bz_map(void *backend, struct memory_map *map, struct emu_error *err);
