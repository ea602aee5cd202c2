/* Seeing a save or a load happen, in RetroArch's state folder. */
#pragma once

#include "backends/retroarch/input/sequencer.h"

/* Saves, to `slot` where the release can name one and otherwise to its selected slot, and returns
 * the file's path once that and its thumbnail are whole. `*named` tells which it was. */
char *observe_save(struct sequencer *sequencer, const char *folder, int slot, bool *named,
                   struct emu_error *err);

enum load_outcome {
    LOAD_FAILED,
    LOAD_DONE,
    LOAD_UNKNOWN_COMMAND, /* this release cannot name a slot */
    LOAD_NOT_OPENED,
};

/* Loads from `slot` by name, or with EMU_SLOT_CURRENT from the selected slot, and waits until one
 * of `paths` has been read and applied. Sets `err` only for LOAD_FAILED. */
enum load_outcome observe_load(struct sequencer *sequencer, int slot, char *const *paths,
                               size_t count, struct emu_error *err);
