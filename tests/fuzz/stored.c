/* Stored snapshots and tables of names. */
#include "features/search/snapshot_format.h"
#include "features/store/name_file.h"
#include "fuzz.h"

#include <sys/mman.h>
#include <unistd.h>

static void as_snapshot(const uint8_t *data, size_t size)
{
    struct emu_error err = {0};
    GString *file = g_string_new_len((const char *)data, (gssize)size);
    g_autoptr(snapshot_t) snapshot = snapshot_parse(file, "snapshot", &err);
    if (fuzz_outcome(snapshot, &err))
        g_assert_true((const char *)snapshot->data + capture_size(snapshot->areas) ==
                      file->str + file->len);
}

static void as_table(const uint8_t *data, size_t size)
{
    struct emu_error err = {0};
    int fd = memfd_create("table", 0);
    g_assert_true(write(fd, data, size) == (ssize_t)size);
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", fd);
    g_autoptr(name_file_t) table = name_file_load(path, "variables", &err);
    if (fuzz_outcome(table, &err))
        g_assert_cmpuint(table->names->len, ==, g_hash_table_size(table->values));
    close(fd);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    as_snapshot(data, size);
    as_table(data, size);
    return 0;
}
