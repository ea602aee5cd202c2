#include "features/game/probe.h"

#include <string.h>

#define TRIES 3

static bool take(struct game *game, struct emu_transfer *transfer, struct emu_error *err)
{
    err = EMU_ERROR_OR_OWN(err);
    for (unsigned tries = 0; tries < TRIES; tries++) {
        if (emu_transfer(game->emu, transfer, err))
            return true;
        if (err->code != EMU_TORN)
            return false;
    }
    game->unconfirmed = true;
    transfer->coherence = EMU_ONE_FRAME_IF_POSSIBLE;
    return emu_transfer(game->emu, transfer, err);
}

bool looks_take(struct game *game, struct look *looks, size_t count, struct emu_error *err)
{
    g_autofree struct emu_span *spans = g_new(struct emu_span, count);
    struct emu_transfer transfer = {.spans = spans, .coherence = EMU_ONE_FRAME};
    g_autofree struct look **asked = g_new(struct look *, count);
    for (struct look *look = looks; look < looks + count; look++) {
        g_assert(look->length <= LOOK_LIMIT);
        look->done = 0;
        /* Asking past the end of ram would have RetroArch's back end survey it again. */
        uint64_t end = look->space == EMU_SPACE_RAM ? game->map->ram_size : EMU_SPACE_LIMIT;
        if (look->length == 0 || look->address >= end)
            continue;
        asked[transfer.count] = look;
        spans[transfer.count++] =
            (struct emu_span){.space = look->space,
                              .one_block = look->one_block,
                              .address = look->address,
                              .length = MIN(look->length, end - look->address),
                              .data = look->bytes};
    }
    size_t sent = transfer.count;
    if (!take(game, &transfer, err))
        return false;
    for (size_t i = 0; i < sent; i++)
        asked[i]->done = spans[i].done;
    return true;
}

bool looks_agree(const struct look *a, const struct look *b)
{
    size_t length = MIN(a->done, b->done);
    return length > 0 && memcmp(a->bytes, b->bytes, length) == 0;
}

bool look_is_all(const struct look *look, uint8_t byte)
{
    for (size_t i = 0; i < look->done; i++) {
        if (look->bytes[i] != byte)
            return false;
    }
    return look->done > 0;
}
