#include "features/game/memory.h"

#include <inttypes.h>

static bool fail_changed(struct game *game, struct emu_error *err)
{
    game->stale = true;
    return emu_fail(err, EMU_NO_GAME, "the game changed meanwhile; try again");
}

static bool relies_on_ram(const struct game *game)
{
    for (unsigned i = 0; i < game->map->regions->len; i++) {
        if (map_region_at(game->map, i)->start.space == EMU_SPACE_RAM)
            return true;
    }
    return game->map->hint && game->map->ram_size > 0;
}

static bool lost_map(const struct game *game, const struct emu_transfer *transfer)
{
    for (size_t i = 0; game->map->has_bus && i < transfer->count; i++) {
        if (transfer->spans[i].stop == EMU_UNSUPPORTED)
            return true;
    }
    return false;
}

/* The same game can come back in a core that has no map, or with ram in its other layout, which has
 * another size. */
static bool exchange(struct game *game, GArray *spans, struct emu_transfer *transfer,
                     struct emu_error *err)
{
    struct emu_status status;
    uint8_t last[2];
    struct emu_span end = {
        .space = EMU_SPACE_RAM, .address = game->map->ram_size - 1, .length = 2, .data = last};
    bool checks_end = relies_on_ram(game);
    if (checks_end)
        g_array_append_val(spans, end);
    transfer->spans = (struct emu_span *)(void *)spans->data;
    transfer->count = spans->len;
    transfer->status = &status;

    int64_t asked = loop_now();
    bool ok = emu_transfer(game->emu, transfer, err);
    transfer->status = NULL;
    if (!ok)
        return false;
    if (!game_matches(game, &status) || lost_map(game, transfer) ||
        (checks_end && transfer->spans[spans->len - 1].done != 1))
        return fail_changed(game, err);
    /* A quick reply is as good as new; a slow one may be of any moment since we asked. */
    game->confirmed = MIN(loop_now(), asked + ACCESS_TRUST);
    return true;
}

bool game_confirm(struct game *game, int64_t age, struct emu_error *err)
{
    g_autoptr(GArray) spans = g_array_new(FALSE, FALSE, sizeof(struct emu_span));
    if (game->stale)
        return fail_changed(game, err);
    return loop_now() - game->confirmed < age ||
           exchange(game, spans, &(struct emu_transfer){0}, err);
}

bool memory_access(struct game *game, struct access *accesses, size_t count, unsigned flags,
                   struct emu_error *err)
{
    size_t total = 0;
    bool writes = false;
    for (size_t i = 0; i < count; i++) {
        total += accesses[i].length;
        writes |= accesses[i].write;
    }
    if (writes && (!emu_may_change(game->emu, err) || !game_confirm(game, ACCESS_TRUST / 2, err)))
        return false;

    g_autofree uint8_t *stored = g_malloc(total);
    g_autoptr(GArray) spans = g_array_new(FALSE, FALSE, sizeof(struct emu_span));
    for (size_t i = 0, used = 0; i < count; used += accesses[i++].length)
        access_to_spans(&accesses[i], stored + used, spans);

    struct emu_transfer transfer = {
        .coherence = flags & ACCESS_ONE_FRAME ? EMU_ONE_FRAME : EMU_ONE_FRAME_IF_POSSIBLE,
        .write_by = writes && flags & ACCESS_NO_LATE_WRITE ? game->confirmed + ACCESS_TRUST : 0,
    };
    if (!exchange(game, spans, &transfer, err))
        return false;
    const struct emu_span *span = transfer.spans;
    for (size_t i = 0; i < count; i++)
        span = access_from_spans(&accesses[i], span);
    return true;
}

/* A read of up to EMU_FRAME_READ bytes shows one frame where the link allows. */
static bool access_whole(struct game *game, struct access access, struct emu_error *err)
{
    for (size_t left = access.length; left > 0; left -= access.length) {
        access.length = MIN(left, EMU_FRAME_READ);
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
        return game_confirm(game, ACCESS_TRUST, err);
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
