/* Saving, loading and selecting a slot. See emulator/control.h for what each promises.
 *
 * Where the state files can be seen, states/ does the work. Elsewhere keys are pressed on trust. */
#pragma once

#include "backends/retroarch/retroarch.h"

WAITS bool ra_save(void *backend, int slot, struct emu_error *err);
WAITS bool ra_load(void *backend, int slot, struct emu_error *err);
WAITS bool ra_select_slot(void *backend, int slot, bool relative, struct emu_error *err);
WAITS bool ra_describe_slots(void *backend, const struct emu_status *status,
                             struct emu_slots *slots, struct emu_error *err);
