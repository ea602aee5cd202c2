/* A process that puts the player's files back if this one cannot: because it dies, or because a
 * key press is still on its way and nobody can wait for it. */
#pragma once

#include "backends/retroarch/states/backup_folder.h"

/* Returns a descriptor for ra_guardian_end, or -1. */
int ra_guardian_start(const struct retroarch *ra, const struct ra_places *places,
                      const struct ra_backup_folder *folder, struct emu_error *err);

/* Unless `done`, the guardian waits for RetroArch, and then does what the journal says. */
void ra_guardian_end(int guardian, bool done);
