/* Reading the files of the game's slots. See emulator/states.h for what each promises. */
#pragma once

#include "backends/retroarch/retroarch.h"

WAITS bool ra_slot_files_occupied(void *backend, GArray *slots, struct emu_error *err);
WAITS bool ra_slot_files_read(void *backend, int slot, GBytes **state, struct emu_error *err);
