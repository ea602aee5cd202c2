/* Which build emufs saved a state in, for emulators whose states do not say. A state of an older
 * build still loads, and may corrupt the game, so the user is told. */
#pragma once

#include "emulator/emu.h"

/* As emu_save and emu_load. `*warning` gets what the user should know about the state that was
 * loaded, to be freed, or NULL. */
WAITS bool state_origin_save_slot(struct emu *emu, int slot, struct emu_error *err);
WAITS bool state_origin_load_slot(struct emu *emu, int slot, char **warning, struct emu_error *err);

/* The same for a state that the emulator has just saved to, or loaded from, a path. */
WAITS void state_origin_record_file(struct emu *emu, const char *path);
WAITS char *state_origin_file_warning(struct emu *emu, const char *path);
