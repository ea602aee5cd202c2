/* Moving a game's bytes, in the console's own order, while making sure that it is still that game.
 */
#pragma once

#include "emulator/access.h"
#include "features/game/game.h"

/* As emu_access. If the game has ended, it is marked stale and this fails with EMU_NO_GAME. */
WAITS bool memory_access(struct game *game, struct access *accesses, size_t count, unsigned flags,
                         struct emu_error *err);

/* Fails likewise unless the game still runs. Only the second asks when that is known already. */
WAITS bool game_confirm(struct game *game, struct emu_error *err);
WAITS bool game_confirm_now(struct game *game, struct emu_error *err);

/* As pread and pwrite on a region: they stop at its end. */
WAITS bool region_read(struct game *game, const struct region *region, uint64_t offset, void *data,
                       size_t length, size_t *done, struct emu_error *err);
WAITS bool region_write(struct game *game, const struct region *region, uint64_t offset,
                        const void *data, size_t length, size_t *done, struct emu_error *err);
