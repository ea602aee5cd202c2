#include "backends/retroarch/memory/blind.h"

#include <string.h>

/* The transfer that is sent instead: two spans for each of the original's, around its blind part,
 * and then one read of each blind stretch, which all share. */
struct detour {
    struct stretch stretches[MAP_STRETCHES];
    struct emu_span *shared;
};

static const struct stretch *stretch_of(const struct stretch *stretches,
                                        const struct emu_span *span)
{
    if (span->space != EMU_SPACE_MEM)
        return NULL;
    return map_stretch_over(stretches, span->address, span->length);
}

static struct emu_span part_of(const struct emu_span *span, uint64_t start, uint64_t end)
{
    struct emu_span part = *span;
    part.address = CLAMP(start, span->address, span->address + span->length);
    part.length = CLAMP(end, part.address, span->address + span->length) - part.address;
    part.data += part.address - span->address;
    return part;
}

static bool plan(struct detour *detour, const struct emu_span *span, struct emu_span parts[2],
                 struct emu_error *err)
{
    const struct stretch *blind = stretch_of(detour->stretches, span);
    uint64_t end = span->address + span->length;
    if (!blind) {
        parts[0] = *span;
        parts[1] = part_of(span, end, end);
        return true;
    }
    if (span->write) {
        parts[0] = part_of(span, 0, blind->start - 1);
        parts[1] = part_of(span, blind->start - 1, end);
        parts[1].one_block = true;
        return map_check_blind_write(blind, span->address, span->length, err);
    }
    parts[0] = part_of(span, 0, blind->start);
    parts[1] = part_of(span, blind->start + blind->size, end);
    struct emu_span *shared = &detour->shared[blind - detour->stretches];
    shared->address = blind->start - 1;
    shared->length = MAX(shared->length, parts[1].address - shared->address);
    return true;
}

static void take_part(struct emu_span *span, const struct emu_span *part)
{
    if (span->stop != EMU_OK)
        return;
    span->done += part->done;
    span->stop = part->stop;
}

static void digest(const struct detour *detour, struct emu_span *span,
                   const struct emu_span parts[2])
{
    const struct stretch *blind = span->write ? NULL : stretch_of(detour->stretches, span);
    take_part(span, &parts[0]);
    if (blind) {
        const struct emu_span *shared = &detour->shared[blind - detour->stretches];
        struct emu_span inside = part_of(span, blind->start, blind->start + blind->size);
        inside.stop = shared->stop;
        inside.done = shared->stop == EMU_OK ? inside.length : 0;
        memcpy(inside.data, shared->data + (inside.address - shared->address), inside.done);
        take_part(span, &inside);
    }
    take_part(span, &parts[1]);
}

bool ra_blind_is_touched(const struct ra_blind *blind, const struct emu_transfer *transfer)
{
    if (transfer->generation == EMU_ANY_GENERATION || transfer->generation != blind->generation)
        return false;
    for (size_t i = 0; i < transfer->count; i++) {
        if (stretch_of(blind->stretches, &transfer->spans[i]))
            return true;
    }
    return false;
}

bool ra_blind_transfer(const struct ra_blind *blind, ra_transfer_fn *send, void *backend,
                       struct emu_transfer *transfer, struct emu_error *err)
{
    if (!ra_blind_is_touched(blind, transfer))
        return send(backend, transfer, err);

    struct emu_transfer sent = *transfer;
    sent.count = 2 * transfer->count + MAP_STRETCHES;
    g_autofree struct emu_span *spans = g_new0(struct emu_span, sent.count);
    sent.spans = spans;
    struct detour detour = {.shared = spans + 2 * transfer->count};
    memcpy(detour.stretches, blind->stretches, sizeof detour.stretches);
    for (size_t i = 0; i < transfer->count; i++) {
        if (!plan(&detour, &transfer->spans[i], &spans[2 * i], err))
            return false;
    }
    g_autoptr(GPtrArray) buffers = g_ptr_array_new_with_free_func(g_free);
    for (struct emu_span *shared = detour.shared; shared < spans + sent.count; shared++) {
        shared->one_block = true;
        shared->data = g_malloc(shared->length + 1);
        g_ptr_array_add(buffers, shared->data);
    }
    if (!send(backend, &sent, err))
        return false;
    for (size_t i = 0; i < transfer->count; i++)
        digest(&detour, &transfer->spans[i], &spans[2 * i]);
    return true;
}
