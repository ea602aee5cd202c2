/* The user's reads and writes. They must reach the real game, and a write must last. */
#pragma once

#include "backends/retroarch/retroarch.h"

/* As emu_transfer. Fails where run-ahead would make it untrue, and keeps a write waiting while
 * frames run that will be taken back. */
WAITS bool ra_checked_transfer(void *backend, struct emu_transfer *transfer, struct emu_error *err);

/* Fails if RetroArch's preemptive frames would undo a write. */
bool ra_writes_last(const struct ra_settings *settings, struct emu_error *err);
