/* What stat shows. */
#pragma once

#include "call.h"

/* Of call->inode. Waits only briefly for the emulator, and cannot fail. */
WAITS void attributes_get(struct call *call, struct stat *attributes);

/* Around work for a listing or a stat, which must stay quick without an emulator. `ok` is the
 * work's result, and call->err its failure. */
void attributes_hurry(struct call *call);
void attributes_relax(struct call *call, bool ok);
