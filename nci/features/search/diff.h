#pragma once

#include "features/search/results.h"
#include "features/search/snapshot_format.h"

/* The bytes in which `now`, which is taken over, differs from the snapshot's data. */
struct results *diff_new(struct snapshot *snapshot, uint8_t *now);
