/* What it takes, besides a load, to take frames back: no write of any emufs process may fall among
 * them, and save RAM, which a load may leave as it is, must be put back by hand. */
#pragma once

#include "backends/retroarch/retroarch.h"

/* All zeros is one that has not begun. */
struct ra_rewind {
    struct retroarch *ra;
    GArray *spans;    /* that hold the save RAM */
    uint8_t *before;  /* their bytes */
    uint8_t *lasting; /* for each of those, whether a load was seen to leave it changed */
    size_t size;
};

/* Called on the paused game, before the first frame. Needs ra_rewind_end even after a failure. */
WAITS bool ra_rewind_begin(struct ra_rewind *rewind, struct retroarch *ra,
                           const struct emu_status *game, struct emu_error *err);

/* Called once the state from before the frames is loaded. */
WAITS bool ra_rewind_finish(struct ra_rewind *rewind, struct emu_error *err);

/* Called once further frames have run and another state is loaded. Puts back only the bytes that
 * ra_rewind_finish had to. */
WAITS bool ra_rewind_finish_again(struct ra_rewind *rewind, struct emu_error *err);

void ra_rewind_end(struct ra_rewind *rewind);

/* False where loads are known to restore save RAM. */
bool ra_rewind_loads_may_spare_save_ram(struct retroarch *ra);
