/* Writes of many commands. They are pipelined, so each stretch is surveyed first: nothing may land
 * beyond a hole, a read-only area or the end of a block. */
#pragma once

#include "backends/retroarch/memory/memory.h"

/* Sets span->done and span->stop. `send_by` may be 0. */
WAITS bool ra_bulk_write(struct ra_memory *memory, struct emu_span *span, int64_t send_by,
                         struct emu_error *err);
