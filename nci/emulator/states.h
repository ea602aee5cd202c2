/* Save states as the bytes of the emulator's own state file. Saving and loading slots is in
 * control.h. */
#pragma once

#include "emulator/emu.h"

/* These three leave a paused game paused and a playing one playing. Saving is allowed under
 * --read-only no more than loading is. */
WAITS bool emu_save_bytes(struct emu *emu, GBytes **state, struct emu_error *err);

/* Fails as that would, as far as can be told without saving. */
WAITS bool emu_check_save_bytes(struct emu *emu, struct emu_error *err);

/* A damaged state, or one that the core refuses, is EMU_INVALID, and the game goes on. `key` may be
 * NULL; else it stands for exactly these bytes, and the emulator may keep them under it. */
WAITS bool emu_load_bytes(struct emu *emu, GBytes *state, const char *key, struct emu_error *err);

/* Loads what the emulator has kept under `key`. If it has not, this succeeds without `found`. */
WAITS bool emu_load_cached(struct emu *emu, const char *key, bool *found, struct emu_error *err);

/* Fails with EMU_INVALID where it can be told without loading that `state` would not load. */
WAITS bool emu_check_bytes(struct emu *emu, GBytes *state, struct emu_error *err);

/* One word for the format of those bytes: "retroarch" or "bizhawk". */
const char *emu_state_format(const struct emu *emu);

/* The running libretro core, by its file: "mgba". To be freed; NULL where that is not known. */
WAITS bool emu_state_core(struct emu *emu, char **name, struct emu_error *err);

/* Appends the game's occupied slots, as int and in order; none where that is not known. */
WAITS bool emu_occupied_slots(struct emu *emu, GArray *slots, struct emu_error *err);

/* EMU_NOT_FOUND if the slot is empty. */
WAITS bool emu_read_slot(struct emu *emu, int slot, GBytes **state, struct emu_error *err);

/* Straight after emu_load has succeeded: what the user should know about that state, or NULL. */
const char *emu_load_warning(const struct emu *emu);
