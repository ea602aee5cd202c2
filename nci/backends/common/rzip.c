#include "backends/common/rzip.h"

#include "backends/common/little_endian.h"

#include <string.h>
#include <zlib.h>

/* "#RZIPv", a version and '#'; the plain size of a chunk (4 bytes) and of the whole (8). */
#define MAGIC "#RZIPv"
#define HEADER_SIZE 20
#define VERSION_ZLIB 1

/* Each chunk is its length (4 bytes) and one zlib stream. */
static bool inflate_chunks(const uint8_t *in, size_t in_size, uint8_t *out, size_t out_size)
{
    while (out_size > 0) {
        size_t length = in_size >= 4 ? lr_get_number(in, 4) : 0;
        uLongf got = out_size;
        if (length == 0 || length > in_size - 4 || uncompress(out, &got, in + 4, length) != Z_OK)
            return false;
        in += 4 + length;
        in_size -= 4 + length;
        out += got;
        out_size -= got;
    }
    return true;
}

GBytes *lr_rzip_unpack(GBytes *file, size_t limit, const char *what, struct emu_error *err)
{
    size_t size = 0;
    const uint8_t *bytes = g_bytes_get_data(file, &size);
    if (size < strlen(MAGIC) || memcmp(bytes, MAGIC, strlen(MAGIC)) != 0)
        return g_bytes_ref(file);

    uint64_t total = size >= HEADER_SIZE ? lr_get_number(bytes + 12, 8) : 0;
    if (total > 0 && bytes[6] != VERSION_ZLIB) {
        emu_fail(err, EMU_INVALID,
                 "%s is compressed in a way that emufs does not read (RZIP %u); save it again "
                 "with compression turned off in RetroArch",
                 what, bytes[6]);
        return NULL;
    }
    if (total > limit) {
        emu_fail(err, EMU_TOO_BIG, "%s unpacks to more than the limit of %zu MiB", what,
                 limit >> 20);
        return NULL;
    }
    g_autofree uint8_t *plain = g_malloc(total);
    if (total == 0 || !inflate_chunks(bytes + HEADER_SIZE, size - HEADER_SIZE, plain, total)) {
        emu_fail(err, EMU_INVALID, "%s is damaged or cut short: it does not unpack", what);
        return NULL;
    }
    return g_bytes_new_take(g_steal_pointer(&plain), total);
}
