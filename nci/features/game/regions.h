/* Finding out which console a game is for, and which of that console's regions can be reached. */
#pragma once

#include "features/game/game.h"

/* Fills in a new game from what the emulator tells, else by probing. An unknown console is no
 * failure: it gets a hint. */
WAITS bool regions_probe(struct game *game, struct emu_error *err);

/* One line for each region: name, space, start in that space, size, and rw or ro. Then a line that
 * starts with # for each thing that is amiss. */
void regions_describe(const struct game *game, GString *out);

/* The same for --check: see `inspect` in struct emu_diagnosis. */
WAITS void regions_diagnose(struct emu *emu, struct emu_diagnosis *diagnosis);
