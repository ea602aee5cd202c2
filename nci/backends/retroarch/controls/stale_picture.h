/* Keeping the picture from before a load from passing for the present one. */
#pragma once

#include "backends/retroarch/input/sequencer.h"
#include "backends/retroarch/states/places.h"

/* To be called after the load. They do nothing unless the game is paused. `places` may be NULL. */
WAITS void ra_stale_note_slot(struct ra_sequencer *sequencer, const struct ra_places *places,
                              int slot);
WAITS void ra_stale_note_bytes(struct ra_sequencer *sequencer, GBytes *state);

/* If RetroArch's picture is not of the present frame, sets the caveat; and `png` too, where the
 * loaded state has a picture of its own. */
WAITS bool ra_stale_examine(struct ra_sequencer *sequencer, struct emu_picture *picture,
                            struct emu_error *err);
