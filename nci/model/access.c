#include "model/access.h"

#include <string.h>

/* A swapped run is stored as up to three: the bytes before the first whole group, the whole groups,
 * and those after. Returns the length of the one that starts `done` bytes in. */
static size_t next_run(const struct access *access, size_t done)
{
    size_t swap = access->at.swap;
    size_t left = access->length - done;
    size_t into_group = (access->at.address + done) % swap;
    return into_group == 0 && left >= swap ? left - left % swap : MIN(left, swap - into_group);
}

/* Turns the console's order into the stored one, and back. */
static void reorder(const struct access *access, const uint8_t *from, uint8_t *to)
{
    for (size_t done = 0, run; done < access->length; done += run) {
        run = next_run(access, done);
        size_t group = MIN(run, access->at.swap);
        for (size_t i = 0; i < run; i++)
            to[done + i] = from[done + i - i % group + (group - 1 - i % group)];
    }
}

void access_to_spans(const struct access *access, uint8_t *stored, GArray *spans)
{
    g_assert(access->at.swap > 0);
    uint64_t flip = access->at.swap - 1;
    if (access->write)
        reorder(access, access->data, stored);
    for (size_t done = 0, run; done < access->length; done += run) {
        run = next_run(access, done);
        uint64_t address = access->at.address + done;
        struct emu_span span = {
            .space = access->at.space,
            .write = access->write,
            .address = run > flip ? address : (address + run - 1) ^ flip,
            .length = run,
            .data = stored + done,
        };
        g_array_append_val(spans, span);
    }
}

const struct emu_span *access_from_spans(struct access *access, const struct emu_span *span)
{
    const uint8_t *stored = span->data;
    access->stopped = (struct emu_span){0};
    for (size_t done = 0; done < access->length; done += span++->length) {
        if (span->done < span->length && !access->stopped.stop)
            access->stopped = *span;
    }
    if (!access->write && access->at.swap > 1)
        reorder(access, stored, access->data);
    else if (!access->write)
        memcpy(access->data, stored, access->length);
    return span;
}
