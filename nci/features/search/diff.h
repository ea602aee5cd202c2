#pragma once

#include "features/search/results.h"
#include "features/search/snapshot_format.h"

/* The bytes in which `now`, which is taken over, differs from the snapshot's data. */
WAITS struct results *diff_new(struct loop *loop, struct snapshot *snapshot, uint8_t *now,
                               struct emu_error *err);
