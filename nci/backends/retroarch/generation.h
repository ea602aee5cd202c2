/* RetroArch's generations.
 *
 * The same game can come back with ram in its other layout. The status does not show that, but the
 * size of ram does, so where the game is reached through ram, each transfer looks at its end. */
#pragma once

#include "backends/retroarch/retroarch.h"

void ra_generation_init(struct retroarch *ra);

/* As the slots of the same names. */
WAITS bool ra_generation_status(void *backend, struct emu_status *status, struct emu_error *err);
bool ra_generation_is_current(void *backend, uint64_t generation);
bool ra_generation_transfer(void *backend, struct emu_transfer *transfer, struct emu_error *err);
WAITS bool ra_generation_space_size(void *backend, int space, uint64_t *size,
                                    struct emu_error *err);
