/* Frame-exact input scripts. */
#pragma once

#include "emulator/emu.h"

struct play_line {
    uint16_t buttons;
    uint32_t frames;
};

/* Lines of "BUTTONS FRAMES" ("right+a 30", "- 10"), ended by LF or ';'. Blank lines and what
 * follows a '#' are skipped. Returns an array of struct play_line, of `limit` frames at most. */
GArray *play_parse(const char *text, uint32_t limit, struct emu_error *err);

struct play {
    const GArray *script;
    int player; /* from 0 */

    /* If set, asked after each frame; the script ends early once it sets `*stop`. */
    bool (*after_frame)(void *data, bool *stop, struct emu_error *err);
    void *data;

    uint32_t frames; /* out: how many were run */
    bool stopped;    /* out */
};

/* Pauses and plays the script under the action lock. However it ends, the player's buttons are
 * released. */
bool play_run(struct emu *emu, struct play *play, struct emu_error *err);
