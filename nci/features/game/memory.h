/* Moving a game's bytes, in the console's own order, while making sure that it is still that game.
 */
#pragma once

#include "features/game/game.h"
#include "model/access.h"

/* A game seen running this recently still is: none is replaced that fast. */
#define ACCESS_TRUST (100 * MILLISECONDS)

enum access_flag {
    ACCESS_ONE_FRAME = 1 << 0,     /* else fail with EMU_TORN, though any writes have landed */
    ACCESS_NO_LATE_WRITE = 1 << 1, /* fail rather than send a write after ACCESS_TRUST */
};

/* One exchange of less than EMU_TRANSFER_LIMIT bytes; before writes, the game is confirmed. If it
 * has changed, it is marked stale and this fails. */
bool memory_access(struct game *game, struct access *accesses, size_t count, unsigned flags,
                   struct emu_error *err);

/* Asks whether the game still runs, unless that was seen within `age`. */
bool game_confirm(struct game *game, int64_t age, struct emu_error *err);

/* As pread and pwrite on a region: they stop at its end. */
bool region_read(struct game *game, const struct region *region, uint64_t offset, void *data,
                 size_t length, size_t *done, struct emu_error *err);
bool region_write(struct game *game, const struct region *region, uint64_t offset, const void *data,
                  size_t length, size_t *done, struct emu_error *err);
