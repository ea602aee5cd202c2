/* Memory access: the checks and the shapes that are the same for every back end. */
#include "emulator/emu.h"

#include "emulator/private.h"

#include <inttypes.h>

#define READ_TRIES 4

bool emu_transfer(struct emu *emu, struct emu_transfer *transfer, struct emu_error *err)
{
    bool writes = false;
    size_t total = 0;
    for (size_t i = 0; i < transfer->count; i++) {
        struct emu_span *span = &transfer->spans[i];
        span->done = 0;
        span->stop = EMU_OK;
        writes |= span->write;
        total += MIN(span->length, emu->limits.transfer + 1);
        if (span->address >= EMU_SPACE_LIMIT || span->length > EMU_SPACE_LIMIT - span->address)
            return emu_fail(err, EMU_RANGE, "%zu bytes at 0x%" PRIx64 " go past 32-bit addresses",
                            span->length, span->address);
    }
    if (total > emu->limits.transfer)
        return emu_fail(err, EMU_TOO_BIG, "at most %zu bytes can be moved at once",
                        emu->limits.transfer);
    if (writes && !emu_may_change(emu, err))
        return false;

    /* What is held every frame is a part of the running game, and outdates no recent read. */
    bool changes = writes && !transfer->repeated;
    emu->changes += changes;
    bool ok = emu->type->transfer(emu->backend, transfer, err);
    emu->changes += changes;
    return ok;
}

/* A game can come or go between two looks, so only one look at both spaces shows that a game has
 * ram and no map. */
static bool still_has_no_map(struct emu *emu, const struct emu_span *span, uint64_t ram_size,
                             struct emu_error *err)
{
    uint8_t bytes[2];
    struct emu_span looks[] = {
        {.space = span->space, .address = span->address, .length = 1, .data = &bytes[0]},
        {.space = EMU_SPACE_RAM, .address = ram_size - 1, .length = 1, .data = &bytes[1]},
    };
    if (!emu_transfer(emu, &(struct emu_transfer){.spans = looks, .count = 2}, err))
        return false;
    return (looks[0].stop == EMU_UNSUPPORTED && looks[1].done == 1) ||
           emu_fail(err, EMU_NO_GAME, "the game changed meanwhile; try again");
}

/* With no game there is no memory map either. The status would tell, but plain memory access must
 * not ask for it. */
static bool explain(struct emu *emu, struct emu_span *span, struct emu_error *err)
{
    uint64_t size = 0;
    if (span->stop != EMU_UNSUPPORTED)
        return emu_span_error(span, err);
    if (!emu_space_size(emu, EMU_SPACE_RAM, &size, err))
        return false;
    if (size == 0)
        span->stop = EMU_NO_GAME;
    else if (!still_has_no_map(emu, span, size, err))
        return false;
    return emu_span_error(span, err);
}

/* Moves `whole` piece by piece, until it is done or something stops it. */
static bool move(struct emu *emu, struct emu_span *whole, struct emu_series *series,
                 struct emu_error *err)
{
    whole->done = 0;
    whole->stop = EMU_PAST_END;
    if (whole->write && !emu_may_change(emu, err))
        return false;
    if (whole->address >= EMU_SPACE_LIMIT)
        return !whole->write || emu_span_error(whole, err);

    size_t length = MIN(whole->length, EMU_SPACE_LIMIT - whole->address);
    while (whole->done < length) {
        struct emu_span piece = *whole;
        piece.address += whole->done;
        piece.data += whole->done;
        piece.length =
            MIN(length - whole->done, whole->write ? emu->limits.transfer : emu->limits.frame_read);
        struct emu_transfer transfer = {.spans = &piece, .count = 1, .series = series};
        if (!emu_transfer(emu, &transfer, err))
            return false;
        whole->done += piece.done;
        if (piece.done < piece.length) {
            whole->stop = piece.stop;
            return whole->done > 0 || (!whole->write && piece.stop == EMU_PAST_END) ||
                   explain(emu, &piece, err);
        }
    }
    return true;
}

bool emu_read(struct emu *emu, int space, uint64_t address, void *data, size_t length, size_t *done,
              struct emu_error *err)
{
    struct emu_span span = {.space = space, .address = address, .length = length, .data = data};
    if (length > emu->limits.frame_read)
        return emu_read_on(emu, &(struct emu_series){0}, span, done, err);
    bool ok = move(emu, &span, NULL, err);
    *done = span.done;
    return ok;
}

bool emu_read_on(struct emu *emu, struct emu_series *series, struct emu_span span, size_t *done,
                 struct emu_error *err)
{
    struct emu_error own;
    err = err ? err : &own;
    *done = 0;
    /* Until some of its bytes have been handed out, a series can start over. */
    unsigned tries = series->reached ? 1 : READ_TRIES;
    while (!move(emu, &span, series, err)) {
        if (err->code != EMU_TORN || --tries == 0)
            return false;
        series->reached = 0;
    }
    *done = span.done;
    return true;
}

bool emu_write(struct emu *emu, struct emu_span *span, struct emu_error *err)
{
    span->write = true;
    if (!move(emu, span, NULL, err))
        return false;
    /* The first bytes found a memory map, so its game has gone since. */
    if (span->stop == EMU_UNSUPPORTED)
        span->stop = EMU_NO_GAME;
    return true;
}

bool emu_space_size(struct emu *emu, int space, uint64_t *size, struct emu_error *err)
{
    return emu->type->space_size(emu->backend, space, size, err);
}

bool emu_map(struct emu *emu, struct memory_map *map, struct emu_error *err)
{
    return !emu->type->map || emu->type->map(emu->backend, map, err);
}

bool emu_extend_map(struct emu *emu, struct memory_map *map, struct emu_error *err)
{
    return !emu->type->extend_map || emu->type->extend_map(emu->backend, map, err);
}
