/* Stands in for libFuzzer: gives a target each file of a folder, whole and cut at every length. */
#include "fuzz.h"

int main(int argc, char **argv)
{
    g_assert_cmpint(argc, ==, 2);
    g_autoptr(GDir) folder = g_dir_open(argv[1], 0, NULL);
    g_assert_nonnull(folder);
    unsigned files = 0;
    for (const char *name; (name = g_dir_read_name(folder)); files++) {
        g_autofree char *path = g_build_filename(argv[1], name, NULL);
        g_autofree char *content = NULL;
        size_t size = 0;
        g_assert_true(g_file_get_contents(path, &content, &size, NULL));
        g_print("%s\n", name);
        for (size_t length = 1; length <= size; length++) {
            g_autofree uint8_t *exact = g_memdup2(content, length);
            LLVMFuzzerTestOneInput(exact, length);
        }
    }
    g_assert_cmpuint(files, >, 0);
    return 0;
}
