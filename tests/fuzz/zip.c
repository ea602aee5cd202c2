/* A zipped ROM. */
#include "backends/libretro/unzip.h"
#include "fuzz.h"

#define LIMIT ((size_t)1024 * 1024)

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static char *const extensions[] = {"gb", "nes", "md", NULL};
    static const char *const members[] = {NULL, "a.gb"};
    g_autoptr(GBytes) archive = g_bytes_new_static(data, size);
    for (size_t i = 0; i < G_N_ELEMENTS(members); i++) {
        struct lr_unzip request = {"game.zip", members[i], extensions, LIMIT};
        struct emu_error err = {0};
        g_autofree char *extension = NULL;
        g_autoptr(GBytes) game = lr_unzip(archive, &request, &extension, &err);
        if (fuzz_outcome(game, &err))
            g_assert_true(g_bytes_get_size(game) <= LIMIT && !strpbrk(extension, "./"));
    }
    return 0;
}
