/* Having RetroArch load, and seeing it read the file. */
#pragma once

#include "backends/retroarch/states/state_action.h"

enum ra_load_outcome {
    RA_LOAD_FAILED, /* only this one sets the error */
    RA_LOAD_DONE,
    RA_LOAD_UNKNOWN_COMMAND, /* this release cannot name a slot */
    RA_LOAD_NOT_OPENED,
};

/* Loads `slot` by its number, and waits until one of `paths` has been read and applied. This ends
 * hardcore mode, so it is only for a load that the user asked for. */
WAITS enum ra_load_outcome ra_loading_by_number(struct ra_sequencer *sequencer,
                                                struct ra_watch *watch, int slot,
                                                const GPtrArray *paths, struct emu_error *err);

/* Puts `source` in the selected slot for the length of the action, and has RetroArch load it. The
 * key, which hardcore mode ignores, is used unless `by_number` is allowed and works. */
WAITS enum ra_load_outcome ra_loading_from(struct ra_state_action *action, const char *source,
                                           bool by_number, struct emu_error *err);

/* Takes back the frames that the action has run, if any. */
WAITS enum ra_load_outcome ra_loading_go_back(struct ra_state_action *action,
                                              struct emu_error *err);

/* After a trial save, loads `source` instead of going back. Only for a load that the user asked
 * for. */
WAITS bool ra_loading_instead(struct ra_state_action *action, const char *source,
                              struct emu_error *err);

/* Whether it is RA_LOAD_DONE; else sets the error, if that is not set yet. */
bool ra_loading_succeeded(const struct ra_sequencer *sequencer, enum ra_load_outcome outcome,
                          struct emu_error *err);
