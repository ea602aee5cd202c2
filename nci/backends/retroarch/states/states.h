/* Save states. See emulator/control.h for what each function promises.
 *
 * Where the state folder can be seen, the selected slot is neither trusted nor moved: RetroArch
 * saves wherever it points, under a shelter, and the file is then moved to the slot that was meant.
 * Elsewhere, the slot keys are pressed on trust. */
#pragma once

#include "backends/retroarch/controls/controls.h"

bool states_save(void *backend, int slot, struct emu_error *err);
bool states_load(void *backend, int slot, struct emu_error *err);
bool states_select(void *backend, int slot, bool relative, struct emu_error *err);

/* Saves the paused game, runs `action` if there is one, and loads the game back. Leaves the files
 * as they are. Success also proves that hotkeys are being heard. */
bool states_detour(struct sequencer *sequencer, paused_action *action, int number,
                   struct emu_error *err);
