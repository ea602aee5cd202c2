/* Saving, loading and selecting where every state file can be seen. See emulator/control.h for what
 * each promises.
 *
 * The selected slot is neither trusted nor moved: RetroArch saves wherever it points, and that
 * state is then copied to the slot that was meant. */
#pragma once

#include "backends/retroarch/input/sequencer.h"
#include "backends/retroarch/states/places.h"

WAITS bool ra_states_save(struct ra_sequencer *sequencer, const struct ra_places *places, int slot,
                          struct emu_error *err);
WAITS bool ra_states_load(struct ra_sequencer *sequencer, const struct ra_places *places, int slot,
                          struct emu_error *err);
WAITS bool ra_states_select(struct ra_sequencer *sequencer, const struct ra_places *places,
                            int slot, bool relative, struct emu_error *err);

typedef bool ra_paused_action(struct ra_sequencer *sequencer, int number, struct emu_error *err);

/* Runs `detour` on the paused game, and then takes back all the frames that it ran. */
WAITS bool ra_states_undo_frames_of(struct ra_sequencer *sequencer, const struct ra_places *places,
                                    ra_paused_action *detour, int number, struct emu_error *err);
