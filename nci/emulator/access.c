#include "emulator/access.h"

#include "emulator/private.h"

bool emu_access_through(emu_send_fn *send, void *data, struct emu_transfer transfer,
                        struct access *accesses, size_t count, struct emu_error *err)
{
    size_t total = 0;
    for (size_t i = 0; i < count; i++)
        total += accesses[i].length;
    g_autofree uint8_t *stored = g_malloc(total);
    g_autoptr(GArray) spans =
        g_array_sized_new(FALSE, FALSE, sizeof(struct emu_span), (unsigned)count);
    for (size_t i = 0, used = 0; i < count; used += accesses[i++].length)
        access_to_spans(&accesses[i], stored + used, spans);

    transfer.spans = (struct emu_span *)(void *)spans->data;
    transfer.count = spans->len;
    if (!send(data, &transfer, err))
        return false;
    const struct emu_span *span = transfer.spans;
    for (size_t i = 0; i < count; i++)
        span = access_from_spans(&accesses[i], span);
    return true;
}

static bool send_plainly(void *emu, struct emu_transfer *transfer, struct emu_error *err)
{
    return emu_transfer(emu, transfer, err);
}

bool emu_access(struct emu *emu, uint64_t generation, struct access *accesses, size_t count,
                unsigned flags, struct emu_error *err)
{
    struct emu_status status;
    struct emu_transfer transfer = {
        .generation = generation,
        .coherence = flags & ACCESS_ONE_FRAME ? EMU_ONE_FRAME : EMU_ONE_FRAME_IF_POSSIBLE,
        .repeated = flags & ACCESS_REPEATED,
    };
    if (transfer.repeated && emu_counts_frames(emu))
        transfer.status = &status;
    if (!emu_access_through(send_plainly, emu, transfer, accesses, count, err))
        return false;
    if (transfer.status)
        emu->sampled_frame = status.frame;
    return true;
}

uint64_t emu_sampled_frame(const struct emu *emu)
{
    return emu->sampled_frame;
}
