/* What only BizHawk can be asked, for its own tools. With another back end these fail with
 * EMU_UNSUPPORTED. */
#pragma once

#include "backends/bizhawk/batch.h"
#include "emulator/emu.h"

WAITS bool bz_request_batch(struct emu *emu, struct bz_batch *batch, struct emu_error *err);

/* Returns an array of struct bz_domain, and `info` from the same frame. */
WAITS GArray *bz_request_domains(struct emu *emu, struct bz_info *info, struct emu_error *err);
