#include "features/game/memory.h"

#include <inttypes.h>

bool memory_access(struct game *game, struct access *accesses, size_t count, unsigned flags,
                   struct emu_error *err)
{
    struct emu_error failure;
    if (emu_access(game->emu, game->status.generation, accesses, count, flags, &failure))
        return true;
    game->stale |= failure.code == EMU_NO_GAME;
    return emu_fail(err, failure.code, "%s", failure.text);
}

bool game_confirm(struct game *game, struct emu_error *err)
{
    task_assert_may_wait(emu_loop(game->emu));
    return (!game->stale && emu_is_current(game->emu, game->status.generation)) ||
           game_confirm_now(game, err);
}

bool game_confirm_now(struct game *game, struct emu_error *err)
{
    return memory_access(game, NULL, 0, 0, err);
}

static bool access_whole(struct game *game, struct access access, struct emu_error *err)
{
    for (size_t left = access.length; left > 0; left -= access.length) {
        access.length = MIN(left, emu_limits(game->emu)->frame_read);
        if (!memory_access(game, &access, 1, 0, err))
            return false;
        if (access.stopped.stop)
            return emu_span_error(&access.stopped, err);
        access.at.address += access.length;
        access.data += access.length;
    }
    return true;
}

static bool region_move(struct game *game, const struct region *region, uint64_t offset,
                        struct access access, size_t *done, struct emu_error *err)
{
    *done = access.length = offset < region->size ? MIN(access.length, region->size - offset) : 0;
    if (*done == 0 && !access.write)
        return game_confirm(game, err);
    if (*done == 0)
        return emu_fail(err, EMU_PAST_END, "0x%" PRIx64 " is past the end of %s", offset,
                        region->name);
    return map_locate(game->map, region->name, (int64_t)offset, *done, access.write, &access.at,
                      err) &&
           access_whole(game, access, err);
}

bool region_read(struct game *game, const struct region *region, uint64_t offset, void *data,
                 size_t length, size_t *done, struct emu_error *err)
{
    return region_move(game, region, offset, (struct access){.length = length, .data = data}, done,
                       err);
}

bool region_write(struct game *game, const struct region *region, uint64_t offset, const void *data,
                  size_t length, size_t *done, struct emu_error *err)
{
    struct access access = {.length = length, .data = (void *)data, .write = true};
    return region_move(game, region, offset, access, done, err);
}
