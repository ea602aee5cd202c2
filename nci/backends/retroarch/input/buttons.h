/* The Network RetroPad: a UDP port for each player, with no replies. */
#pragma once

#include "backends/retroarch/input/sequencer.h"

#define RA_BUTTON_START (1U << 3)

/* The port of `player`, from 0. */
bool ra_buttons_port(struct retroarch *ra, int player, int *port, struct emu_error *err);

/* Fails with the settings that turn the pad on. */
bool ra_buttons_fail_off(int player, int port, struct emu_error *err);

/* When RetroArch has had the polls to take a change of buttons. */
enum ra_arrival {
    RA_BY_RETURN,
    RA_BY_NEXT_FRAME, /* the polls of the frame advance that follows count too */
};

/* Holds exactly `buttons`. */
WAITS bool ra_buttons_hold(struct ra_sequencer *sequencer, int player, uint16_t buttons,
                           enum ra_arrival arrival, struct emu_error *err);

bool ra_buttons_start_would_resume(const struct ra_sequencer *sequencer);

/* Where Start resumes the game, it blocks the pause key for as long as it is held. If that is so
 * now, resumes by pressing it anew. */
WAITS bool ra_buttons_resume(struct ra_sequencer *sequencer, struct emu_error *err);
