/* A save state, RetroArch's or the built-in emulator's. What is read must survive a rewrite. */
#include "backends/common/little_endian.h"
#include "backends/common/state_file.h"
#include "fuzz.h"

#include <zlib.h>

#define TAIL 24 /* the checksum's block and the last one */

static void try(GBytes *file)
{
    struct emu_error err = {0};
    struct lr_state state;
    g_autoptr(GBytes) plain = lr_state_decode(file, &state, &err);
    if (!fuzz_outcome(plain, &err))
        return;

    struct lr_state again;
    g_autoptr(GBytes) first = lr_state_encode(&state);
    g_autoptr(GBytes) held = lr_state_decode(first, &again, NULL);
    g_assert_true(held && again.ours && again.frame == state.frame);
    g_assert_cmpmem(again.core.data, again.core.size, state.core.data, state.core.size);
    g_autoptr(GBytes) second = lr_state_encode(&again);
    g_assert_true(g_bytes_equal(first, second));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GBytes) file = g_bytes_new_static(data, size);
    try(file);
    if (size < TAIL)
        return 0;

    /* With the checksum made right, or no mutation would get past it. */
    uint8_t *copy = g_memdup2(data, size);
    lr_put_number(copy + size - TAIL + 8, 4, crc32_z(0, copy, size - TAIL));
    g_autoptr(GBytes) summed = g_bytes_new_take(copy, size);
    try(summed);
    return 0;
}
