/* Where a state comes from. BizHawk meets one of another release, core or sync settings with a
 * modal dialog, which stops the game and the bridge until someone clicks. */
#pragma once

#include "backends/bizhawk/bizhawk.h"

/* Fails with EMU_INVALID if the state in `path`, or in `slot` if that is NULL, is known to be of
 * another origin than the running game's. BizHawk gets `runs_for` to show both. Waits. */
bool bz_require_same_origin(struct bz *bz, uint16_t slot, const char *path, int64_t runs_for,
                            struct emu_error *err);
