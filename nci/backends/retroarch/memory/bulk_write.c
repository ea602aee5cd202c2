#include "backends/retroarch/memory/bulk_write.h"

#include <string.h>

/* What is written on the strength of one survey. */
#define STRETCH ((uint64_t)128 * 1024)
/* No game is loaded this quickly, so a survey of ram this young is of the running one. */
#define SURVEY_LIFE (200 * MILLISECONDS)

static struct ra_link_batch batch_of(GArray *calls, int64_t send_by)
{
    return (struct ra_link_batch){.calls = (struct ra_link_call *)(void *)calls->data,
                                  .count = calls->len,
                                  .send_by = send_by};
}

/* Cuts [start, end) into pieces of at most `size` that cross no bank, or no joint of ram. */
static GArray *cut(struct ra_memory *memory, enum ra_wire_verb verb, uint64_t start, uint64_t end,
                   uint32_t size)
{
    GArray *calls = g_array_new(FALSE, FALSE, sizeof(struct ra_link_call));
    bool ram = verb == WIRE_READ_RAM || verb == WIRE_WRITE_RAM;
    for (uint64_t at = start, next; at < end; at = next) {
        next =
            ram ? ra_ramspace_next_joint(&memory->ram, at) : (at / MEMORY_BANK + 1) * MEMORY_BANK;
        next = MIN(MIN(next, end), at + size);
        struct ra_link_call call = ra_memory_call(verb, at, next - at, NULL, NULL);
        g_array_append_val(calls, call);
    }
    return calls;
}

/* Shortens `*end` to the end of the descriptor at `start`. */
static bool survey_mem(struct ra_memory *memory, struct emu_span *span, uint64_t start,
                       uint64_t *end, struct emu_error *err)
{
    g_autoptr(GArray) calls =
        cut(memory, WIRE_READ_MEMORY, start, *end, ra_link_read_size(memory->link));
    struct ra_link_batch batch = batch_of(calls, 0);
    /* Pieces overlap by a byte, so that an end between two of them shows too. */
    for (size_t i = 0; i + 1 < batch.count; i++)
        batch.calls[i].command.length++;
    if (!ra_link_run(memory->link, &batch, err))
        return false;

    for (const struct ra_link_call *call = batch.calls; call < batch.calls + batch.count; call++) {
        if (call->count < call->command.length) {
            *end = (uint64_t)call->command.number + call->count;
            span->stop = *end > start ? EMU_OK : ra_memory_stop_of(call->fault);
            break;
        }
    }
    return true;
}

/* Shortens `*end` to what is mapped now, having looked at the last byte of every piece. */
static bool survey_ram(struct ra_memory *memory, struct emu_span *span, uint64_t start,
                       uint64_t *end, struct emu_error *err)
{
    struct ra_ramspace *ram = &memory->ram;
    if ((!ram->edges || ra_ramspace_mapped_until(ram, start) < *end) &&
        !ra_ramspace_refresh(ram, err))
        return false;
    *end = MIN(*end, ra_ramspace_mapped_until(ram, start));
    if (*end == start) {
        span->stop = ra_ramspace_why_not(ram, start);
        return true;
    }

    g_autoptr(GArray) calls = cut(memory, WIRE_READ_RAM, start, *end, UINT32_MAX);
    struct ra_link_batch batch = batch_of(calls, 0);
    for (size_t i = 0; i < batch.count; i++) {
        struct ra_wire_command *command = &batch.calls[i].command;
        command->number += command->length - 1;
        command->length = 1;
    }
    if (!ra_link_run(memory->link, &batch, err))
        return false;
    for (size_t i = 0; i < batch.count; i++) {
        if (batch.calls[i].fault) {
            *end = start;
            return ra_ramspace_remap(ram, batch.calls[i].command.number, err);
        }
    }
    return true;
}

/* A lost write to ram is sent again only after a new survey: see ramspace.h. */
static bool send_to_ram(struct ra_memory *memory, struct emu_span *span,
                        struct ra_link_batch *batch, uint64_t end, struct emu_error *err)
{
    int64_t send_by = batch->send_by ? batch->send_by : NEVER;
    int64_t progress = loop_now();
    for (size_t answered = 0;;) {
        batch->send_by = MIN(send_by, loop_now() + SURVEY_LIFE);
        if (!ra_link_try(memory->link, batch, err))
            return false;
        size_t before = answered;
        answered = 0;
        for (size_t i = 0; i < batch->count; i++)
            answered += batch->calls[i].answered;
        if (answered == batch->count)
            return true;
        progress = answered > before ? loop_now() : progress;
        if (loop_now() > MIN(send_by, progress + memory->timeout))
            return ra_link_silent(memory->link, err);

        uint64_t still = end;
        if (!survey_ram(memory, span, span->address + span->done, &still, err))
            return false;
        if (still != end)
            return emu_fail(err, EMU_IO, "the game changed during the write, which is incomplete");
    }
}

static bool write_stretch(struct ra_memory *memory, struct emu_span *span, uint64_t end,
                          int64_t send_by, struct emu_error *err)
{
    bool ram = span->space == EMU_SPACE_RAM;
    uint64_t start = span->address + span->done;
    g_autoptr(GArray) calls = cut(memory, ram ? WIRE_WRITE_RAM : WIRE_WRITE_MEMORY, start, end,
                                  ra_link_write_size(memory->link));
    g_autofree uint8_t *read_back = ram ? g_malloc(end - start) : NULL;
    struct ra_link_batch batch = batch_of(calls, send_by);
    for (struct ra_link_call *call = batch.calls; call < batch.calls + batch.count; call++) {
        call->command.data = span->data + (call->command.number - span->address);
        call->into = ram ? read_back + (call->command.number - start) : NULL;
    }
    if (ram ? !send_to_ram(memory, span, &batch, end, err)
            : !ra_link_run(memory->link, &batch, err))
        return false;

    for (const struct ra_link_call *call = batch.calls; call < batch.calls + batch.count; call++) {
        if (call->fault || (ram && memcmp(call->into, call->command.data, call->count) != 0)) {
            span->stop = call->fault ? ra_memory_stop_of(call->fault) : EMU_IO;
            return true;
        }
        span->done += call->count;
        if (call->count < call->command.length)
            return true;
    }
    return true;
}

bool ra_bulk_write(struct ra_memory *memory, struct emu_span *span, int64_t send_by,
                   struct emu_error *err)
{
    int64_t progress = loop_now();
    while (span->done < span->length && span->stop == EMU_OK) {
        uint64_t start = span->address + span->done;
        uint64_t end = MIN(span->address + span->length, start + STRETCH);
        if (!(span->space == EMU_SPACE_RAM ? survey_ram : survey_mem)(memory, span, start, &end,
                                                                      err))
            return false;
        if (end > start) {
            if (!write_stretch(memory, span, end, send_by, err))
                return false;
            progress = loop_now();
        } else if (span->stop == EMU_OK && loop_now() > progress + memory->timeout) {
            return emu_fail(err, EMU_IO, "ram keeps changing its shape; try again");
        }
    }
    return true;
}
