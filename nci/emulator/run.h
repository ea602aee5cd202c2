/* Running the frame loop on the emulator. */
#pragma once

#include "emulator/emu.h"
#include "model/frame_loop.h"

/* Called with the game paused at a look. It may wait; false ends the run. */
typedef bool emu_look_fn(struct run *run, struct emu_error *err);

/* Pauses and does `run` from its start, under the action lock; its conditions are of `generation`.
 * However it ends, the buttons that it held are released. `look` may be NULL. */
WAITS bool emu_run(struct emu *emu, uint64_t generation, struct run *run, emu_look_fn *look,
                   struct emu_error *err);

/* Whether a run's conditions can test the screen. */
bool emu_run_sees_screen(const struct emu *emu);

/* Fails if a run could not press `buttons` on that pad, as far as that can be known beforehand. */
WAITS bool emu_check_buttons(struct emu *emu, int player, uint16_t buttons, struct emu_error *err);
