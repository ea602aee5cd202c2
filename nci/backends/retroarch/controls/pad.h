/* The Network RetroPad: a UDP port for each player, with no replies. */
#pragma once

#include "backends/retroarch/input/sequencer.h"

/* The port of `player`, from 0. */
bool pad_port(struct retroarch *ra, int player, int *port, struct emu_error *err);

/* Fails with the settings that turn the pad on. */
bool pad_is_off(int player, int port, struct emu_error *err);

/* Where Start resumes the game, it blocks the pause key for as long as it is held. If that is so
 * now, resumes by pressing it anew. */
bool pad_resume(struct sequencer *sequencer, struct emu_error *err);

/* As emu_hold and emu_held. */
bool pad_hold(void *backend, int player, uint16_t buttons, struct emu_error *err);
bool pad_held(void *backend, int player, uint16_t *buttons, struct emu_error *err);
