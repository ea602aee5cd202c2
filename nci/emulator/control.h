/* Acting on the emulator. Every function returns true only once its effect has happened.
 *
 * Actions take turns, across tasks and across our processes. Each takes the action lock by itself;
 * take it around several to keep others from coming between them. */
#pragma once

#include "emulator/emu.h"

#define EMU_MESSAGE_LIMIT 1000

/* A task may take the lock that it holds again. Each success needs one emu_unlock. */
WAITS bool emu_lock(struct emu *emu, struct emu_error *err);
void emu_unlock(struct emu *emu);

/* `was_paused` may be NULL. */
WAITS bool emu_pause(struct emu *emu, bool paused, bool *was_paused, struct emu_error *err);
WAITS bool emu_toggle_pause(struct emu *emu, struct emu_error *err);

/* Pauses, and runs exactly `frames` frames. Memory read afterwards shows the last of them. */
WAITS bool emu_step(struct emu *emu, uint32_t frames, struct emu_error *err);

/* These leave a paused game paused and a playing one playing. `slot` may be EMU_SLOT_CURRENT. */
WAITS bool emu_reset(struct emu *emu, struct emu_error *err);
WAITS bool emu_save(struct emu *emu, int slot, struct emu_error *err);
WAITS bool emu_load(struct emu *emu, int slot, struct emu_error *err);

/* `status` is a recent one. */
WAITS bool emu_slots(struct emu *emu, const struct emu_status *status, struct emu_slots *slots,
                     struct emu_error *err);
WAITS bool emu_select_slot(struct emu *emu, int slot, struct emu_error *err);
WAITS bool emu_shift_slot(struct emu *emu, int by, struct emu_error *err);

/* Shows one line on the emulator's screen. Control characters are refused. */
WAITS bool emu_message(struct emu *emu, const char *line, struct emu_error *err);

/* With `png`, returns the current picture and leaves nothing behind. With NULL, leaves a picture
 * in the emulator's screenshot folder. */
WAITS bool emu_screenshot(struct emu *emu, GBytes **png, struct emu_error *err);

/* Holds exactly `buttons` (see buttons.h) on pad `player`, from 0, until changed. */
WAITS bool emu_hold(struct emu *emu, int player, uint16_t buttons, struct emu_error *err);
WAITS bool emu_held(struct emu *emu, int player, uint16_t *buttons, struct emu_error *err);
