#include "backends/retroarch/memory/transfer.h"

#include "backends/retroarch/link/addresses.h"
#include "backends/retroarch/memory/bulk_write.h"

/* This much of ram can go byte by byte, which is safe whatever game is running. */
#define BYTEWISE_LIMIT 16
#define MAX_DESCRIPTOR_ENDS 4096
#define MAX_ROUNDS 160 /* a read through 1 KiB mirrors finds one end a bank in each round */

/* One exchange of a transfer. */
struct round {
    GArray *calls;
    unsigned *first_call; /* of each span, and one past the last */
    uint8_t *read_back;   /* what ram held right after each byte was written, by call */
    bool again;           /* the replies taught us something: plan anew */
    uint64_t suspect;     /* where ram was not as mapped, or UINT64_MAX */
};

static void add(GArray *calls, struct ra_link_call call)
{
    g_array_append_val(calls, call);
}

static void plan_mem(struct ra_memory *memory, const struct emu_span *span, GArray *calls)
{
    uint64_t end = span->address + span->length;
    for (uint64_t at = span->address + span->done, next; at < end; at = next) {
        uint8_t *data = span->data + (at - span->address);
        if (span->write) {
            add(calls, ra_memory_call(WIRE_WRITE_MEMORY, at, end - at, data, NULL));
            return;
        }
        if (span->one_block) {
            add(calls, ra_memory_call(WIRE_READ_MEMORY, at, end - at, NULL, data));
            return;
        }
        next = MIN(end, at + ra_link_read_size(memory->link));
        next = MIN(next, (at / MEMORY_BANK + 1) * MEMORY_BANK);
        next = MIN(next, ra_addresses_after(memory->descriptor_ends, at));
        add(calls, ra_memory_call(WIRE_READ_MEMORY, at, next - at, NULL, data));
    }
}

/* Each piece's last byte is read on its own. If that fails, the game has changed since ram was
 * mapped, and the rest of the piece is not to be believed. */
static void plan_ram(struct ra_memory *memory, const struct emu_span *span, bool bytewise,
                     GArray *calls)
{
    uint64_t start = span->address + span->done;
    uint64_t wanted = span->address + span->length;
    uint64_t end = MIN(wanted, ra_ramspace_mapped_until(&memory->ram, start));
    for (uint64_t at = start, next; at < end; at = next) {
        uint8_t *data = span->data + (at - span->address);
        if (span->write) {
            next = at + 1;
            add(calls, ra_memory_call(WIRE_WRITE_RAM, at, 1, data, NULL));
            continue;
        }
        next = MIN(end, at + (bytewise ? 1 : ra_link_read_size(memory->link)));
        next = MIN(next, ra_ramspace_next_joint(&memory->ram, at));
        if (next - at > 1)
            add(calls, ra_memory_call(WIRE_READ_RAM, at, next - at - 1, NULL, data));
        add(calls, ra_memory_call(WIRE_READ_RAM, next - 1, 1, NULL, data + (next - at - 1)));
    }
    /* Memory that the map lacks may be there now. */
    if (end < wanted)
        add(calls, ra_memory_call(WIRE_READ_RAM, end, 1, NULL, NULL));
}

static void digest_mem(struct ra_memory *memory, struct emu_span *span,
                       const struct ra_link_call *call, const struct ra_link_call *end,
                       struct round *round)
{
    for (bool whole = true; call < end; call++) {
        if (call->fault) {
            span->stop = whole ? ra_memory_stop_of(call->fault) : EMU_OK;
            return;
        }
        span->done += whole ? call->count : 0;
        if (call->count < call->command.length && span->one_block) {
            span->stop = EMU_UNMAPPED;
        } else if (call->count < call->command.length) {
            ra_addresses_add(memory->descriptor_ends, (uint64_t)call->command.number + call->count);
            round->again = true;
            whole = false;
        }
    }
}

static void digest_ram(struct ra_memory *memory, struct emu_span *span,
                       const struct ra_link_call *call, const struct ra_link_call *end,
                       struct round *round)
{
    for (; call < end; call++) {
        uint64_t address = call->command.number;
        bool expected = call->into != NULL;
        if (expected ? call->count < call->command.length : !call->fault) {
            round->suspect = address;
            round->again = true;
            return;
        }
        if (!expected) {
            if (address == ra_ramspace_size(&memory->ram) && span->done > 0)
                memory->ram.confirmed = loop_now();
        } else if (span->write && *(uint8_t *)call->into != span->data[span->done]) {
            span->stop = EMU_IO;
            return;
        } else {
            span->done += call->count;
        }
    }
    if (span->done < span->length)
        span->stop = ra_ramspace_why_not(&memory->ram, span->address + span->done);
}

static bool is_pending(const struct emu_span *span)
{
    return span->done < span->length && span->stop == EMU_OK;
}

static bool only_reads(const struct emu_transfer *transfer)
{
    for (size_t i = 0; i < transfer->count; i++) {
        if (transfer->spans[i].write)
            return false;
    }
    return true;
}

static bool reads_much_ram(const struct emu_transfer *transfer)
{
    size_t total = 0;
    for (size_t i = 0; i < transfer->count; i++) {
        const struct emu_span *span = &transfer->spans[i];
        total += span->space == EMU_SPACE_RAM && !span->write ? span->length : 0;
    }
    return total > BYTEWISE_LIMIT;
}

static bool starts_outside_ram(const struct ra_ramspace *ram, const struct emu_transfer *transfer)
{
    for (size_t i = 0; i < transfer->count; i++) {
        const struct emu_span *span = &transfer->spans[i];
        if (span->space == EMU_SPACE_RAM &&
            (!ram->edges || ra_ramspace_mapped_until(ram, span->address) == span->address))
            return true;
    }
    return false;
}

/* An old map of ram may be another game's. It is no ground for reading many bytes by one command,
 * nor for failing a span that starts outside it. */
static bool prepare(struct ra_memory *memory, struct emu_transfer *transfer, struct emu_error *err)
{
    struct ra_ramspace *ram = &memory->ram;
    bool needed = reads_much_ram(transfer) || starts_outside_ram(ram, transfer);
    return !needed || ra_ramspace_is_fresh(ram) || ra_ramspace_refresh(ram, err);
}

/* Looks at both sides of the end of ram, so that a steady reader never waits for a refresh, and
 * the end that a read reports is the running game's. */
static void plan_renewal(struct ra_memory *memory, GArray *calls)
{
    uint64_t size = ra_ramspace_size(&memory->ram);
    if (size == 0 || size == EMU_SPACE_LIMIT)
        return;
    add(calls, ra_memory_call(WIRE_READ_RAM, size - 1, 1, NULL, NULL));
    add(calls, ra_memory_call(WIRE_READ_RAM, size, 1, NULL, NULL));
}

static void digest_renewal(struct ra_memory *memory, const struct ra_link_call *calls,
                           struct round *round)
{
    if (!calls[0].fault && calls[1].fault) {
        memory->ram.confirmed = loop_now();
    } else {
        round->suspect = calls[0].command.number;
        round->again = true;
    }
}

static size_t plan(struct ra_memory *memory, struct emu_transfer *transfer, struct round *round)
{
    size_t total = 0;
    bool much_ram = reads_much_ram(transfer);
    if (memory->descriptor_ends->len > MAX_DESCRIPTOR_ENDS)
        g_array_set_size(memory->descriptor_ends, 0);
    for (size_t i = 0; i < transfer->count; i++) {
        struct emu_span *span = &transfer->spans[i];
        /* Reads start over in each round, so that all their bytes are of the last one. */
        if (!span->write) {
            span->done = 0;
            span->stop = EMU_OK;
        }
        round->first_call[i] = round->calls->len;
        if (is_pending(span) && span->space == EMU_SPACE_RAM)
            plan_ram(memory, span, !much_ram, round->calls);
        else if (is_pending(span))
            plan_mem(memory, span, round->calls);
        total += span->length;
    }
    round->first_call[transfer->count] = round->calls->len;
    if ((much_ram || starts_outside_ram(&memory->ram, transfer)) && only_reads(transfer))
        plan_renewal(memory, round->calls);

    round->read_back = g_malloc(round->calls->len);
    for (unsigned i = 0; i < round->calls->len; i++) {
        struct ra_link_call *call = &g_array_index(round->calls, struct ra_link_call, i);
        if (call->command.verb == WIRE_WRITE_RAM)
            call->into = &round->read_back[i];
    }
    return total;
}

static bool run_round(struct ra_memory *memory, struct emu_transfer *transfer, struct round *round,
                      bool *one_poll, struct emu_error *err)
{
    size_t total = plan(memory, transfer, round);
    struct ra_link_batch batch = {
        .calls = (struct ra_link_call *)(void *)round->calls->data,
        .count = round->calls->len,
        .together = total <= LINK_TOGETHER_LIMIT,
        .send_by = transfer->write_by,
        .series = transfer->series,
        .one_poll = true,
    };
    if (!ra_link_run(memory->link, &batch, err))
        return false;
    *one_poll = batch.one_poll;

    for (size_t i = 0; i < transfer->count; i++) {
        struct emu_span *span = &transfer->spans[i];
        const struct ra_link_call *first = batch.calls + round->first_call[i];
        const struct ra_link_call *end = batch.calls + round->first_call[i + 1];
        if (!is_pending(span))
            continue;
        if (span->space == EMU_SPACE_RAM)
            digest_ram(memory, span, first, end, round);
        else
            digest_mem(memory, span, first, end, round);
    }
    if (round->first_call[transfer->count] < batch.count)
        digest_renewal(memory, batch.calls + round->first_call[transfer->count], round);
    return round->suspect == UINT64_MAX || ra_ramspace_remap(&memory->ram, round->suspect, err);
}

/* Moves spans that can share an exchange: reads, and writes of one command or a few bytes. */
static bool move_together(struct ra_memory *memory, struct emu_transfer *transfer,
                          const struct ra_link_call *extra, size_t extra_count,
                          struct emu_error *err)
{
    if (!prepare(memory, transfer, err))
        return false;
    g_autofree unsigned *first_call = g_new(unsigned, transfer->count + 1);
    for (unsigned rounds = 0; rounds < MAX_ROUNDS; rounds++) {
        g_autoptr(GArray) calls = g_array_new(FALSE, FALSE, sizeof(struct ra_link_call));
        g_array_append_vals(calls, extra, (unsigned)extra_count);
        struct round round = {.calls = calls, .first_call = first_call, .suspect = UINT64_MAX};
        bool one_poll = false;
        bool ok = run_round(memory, transfer, &round, &one_poll, err);
        g_free(round.read_back);
        if (!ok)
            return false;
        if (round.again)
            continue;
        if (transfer->coherence == EMU_ONE_FRAME && !one_poll)
            return emu_fail(err, EMU_TORN,
                            "that much cannot be read within one frame over this link; pause the "
                            "game first, or read less at once");
        return true;
    }
    return emu_fail(err, EMU_IO, "the memory there is in too many small pieces; read less at once");
}

static bool is_bulk(const struct ra_memory *memory, const struct emu_span *span)
{
    if (!span->write || span->one_block)
        return false;
    if (span->space == EMU_SPACE_RAM)
        return span->length > BYTEWISE_LIMIT;
    return span->length > ra_link_write_size(memory->link) ||
           span->address % MEMORY_BANK + span->length > MEMORY_BANK;
}

bool ra_memory_transfer(struct ra_memory *memory, struct emu_transfer *transfer,
                        const struct ra_link_call *extra, size_t extra_count, struct emu_error *err)
{
    size_t next = 0;
    do {
        struct emu_transfer run = *transfer;
        run.spans = next > 0 ? transfer->spans + next : transfer->spans; /* which may be NULL */
        for (run.count = 0; next < transfer->count && !is_bulk(memory, &transfer->spans[next]);
             next++)
            run.count++;
        if (!move_together(memory, &run, extra, extra_count, err))
            return false;
        extra_count = 0;
        if (next < transfer->count &&
            !ra_bulk_write(memory, &transfer->spans[next++], transfer->write_by, err))
            return false;
    } while (next < transfer->count);
    return true;
}
