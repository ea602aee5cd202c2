/* Requests in an emulator's own terms: its names for memories and buttons, and paths on its
 * machine. Where the back end has no such terms, these fail with EMU_UNSUPPORTED. */
#pragma once

#include "emulator/emu.h"

bool emu_details(struct emu *emu, struct emu_details *details, struct emu_error *err);

/* Does the parts that are set, in the order of the struct, and stops at the first failure.
 * Nothing else runs in the emulator between them, but for the frame. */
bool emu_errand(struct emu *emu, struct emu_errand *errand, struct emu_error *err);
