/* States as bytes, and the files of the slots. See emulator/states.h for what each promises. */
#pragma once

#include "backends/bizhawk/bizhawk.h"

WAITS bool bz_bytes_save(void *backend, GBytes **state, struct emu_error *err);
WAITS bool bz_bytes_check_save(void *backend, struct emu_error *err);
WAITS bool bz_bytes_load(void *backend, GBytes *state, const char *key, struct emu_error *err);
bool bz_bytes_check(void *backend, GBytes *state, struct emu_error *err);
WAITS bool bz_occupied_slots(void *backend, GArray *slots, struct emu_error *err);
WAITS bool bz_read_slot(void *backend, int slot, GBytes **state, struct emu_error *err);
