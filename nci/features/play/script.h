/* Frame-exact input scripts. */
#pragma once

#include "emulator/run.h"

/* Lines of "BUTTONS FRAMES" ("right+a 30", "- 10"), ended by LF or ';'. Blank lines and what
 * follows a '#' are skipped. Returns an array of struct run_input, of `limit` frames at most. */
GArray *script_parse(const char *text, uint32_t limit, struct emu_error *err);

/* A run for emu_run, valid as long as the script is. `player` is from 0. */
struct run script_as_run(const GArray *script, int player);
