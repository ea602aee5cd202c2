/* States as bytes. See emulator/states.h for what each promises.
 *
 * RetroArch saves to and loads from its slots only. So these borrow the selected one under a
 * backup, which leaves every slot as it was, and work only where the state files can be seen. */
#pragma once

#include "backends/retroarch/retroarch.h"

WAITS bool ra_bytes_save(void *backend, GBytes **state, struct emu_error *err);
WAITS bool ra_bytes_check_save(void *backend, struct emu_error *err);
WAITS bool ra_bytes_load(void *backend, GBytes *state, const char *key, struct emu_error *err);
WAITS bool ra_bytes_check(void *backend, GBytes *state, struct emu_error *err);
bool ra_bytes_core(void *backend, char **name, struct emu_error *err);
