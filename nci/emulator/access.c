#include "emulator/access.h"

bool emu_access(struct emu *emu, uint64_t generation, struct access *accesses, size_t count,
                unsigned flags, struct emu_error *err)
{
    size_t total = 0;
    for (size_t i = 0; i < count; i++)
        total += accesses[i].length;
    g_autofree uint8_t *stored = g_malloc(total);
    g_autoptr(GArray) spans =
        g_array_sized_new(FALSE, FALSE, sizeof(struct emu_span), (unsigned)count);
    for (size_t i = 0, used = 0; i < count; used += accesses[i++].length)
        access_to_spans(&accesses[i], stored + used, spans);

    struct emu_transfer transfer = {
        .spans = (struct emu_span *)(void *)spans->data,
        .count = spans->len,
        .generation = generation,
        .coherence = flags & ACCESS_ONE_FRAME ? EMU_ONE_FRAME : EMU_ONE_FRAME_IF_POSSIBLE,
        .repeated = flags & ACCESS_REPEATED,
    };
    if (!emu_transfer(emu, &transfer, err))
        return false;
    const struct emu_span *span = transfer.spans;
    for (size_t i = 0; i < count; i++)
        span = access_from_spans(&accesses[i], span);
    return true;
}
