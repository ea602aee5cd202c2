/* Memory transfers: spans cut into commands that are safe, and their replies put together again. */
#pragma once

#include "backends/retroarch/memory/memory.h"

/* As emu_transfer. `extra` calls, if any, go first in the same exchange. */
WAITS bool ra_memory_transfer(struct ra_memory *memory, struct emu_transfer *transfer,
                              const struct ra_link_call *extra, size_t extra_count,
                              struct emu_error *err);
