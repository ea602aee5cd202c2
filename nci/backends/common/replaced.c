#include "backends/common/replaced.h"

#include "backends/common/saved_files.h"
#include "base/file.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

/* The limit for one name keeps a script that saves in a loop from pushing out all the others. */
#define OF_ONE_NAME 8
#define IN_ALL 200
#define BYTES_IN_ALL ((uint64_t)1024 * 1024 * 1024)
#define TIME_LENGTH sizeof "20001231-235959.999999"

char *ra_replaced_folder(void)
{
    g_autofree char *store = file_state_folder();
    return g_build_filename(store, "replaced", NULL);
}

static int newest_first(const void *a, const void *b)
{
    return strcmp(*(char *const *)b, *(char *const *)a);
}

static void remove_oldest(const char *folder, const char *newest)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
    for (const char *name; dir && (name = g_dir_read_name(dir));) {
        if (g_pattern_match_simple("????????"
                                   "-??????.??????"
                                   "-*",
                                   name) &&
            !g_str_equal(name, newest))
            g_ptr_array_add(names, g_strdup(name));
    }
    g_ptr_array_sort(names, newest_first);

    unsigned same_name = 1;
    unsigned count = 1;
    uint64_t bytes = 0;
    for (unsigned i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (g_str_equal(name + TIME_LENGTH, newest + TIME_LENGTH) && ++same_name > OF_ONE_NAME) {
            unlink(path);
            continue;
        }
        bytes += ra_files_footprint(path);
        if (++count > IN_ALL || bytes > BYTES_IN_ALL)
            unlink(path);
    }
}

static bool keep(const char *file, const char *path, bool may_link, struct emu_error *err)
{
    g_autofree char *folder = ra_replaced_folder();
    if (g_mkdir_with_parents(folder, 0700) != 0)
        return emu_fail_errno(err, errno, "cannot create %s", folder);

    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *time = g_date_time_format(now, "%Y%m%d-%H%M%S.%f");
    g_autofree char *own_name = g_path_get_basename(path);
    /* The end of a long name tells the slot. */
    size_t excess = MAX(strlen(own_name) + TIME_LENGTH, NAME_MAX) - NAME_MAX;
    g_autofree char *name = g_strconcat(time, "-", own_name + excess, NULL);
    g_autofree char *kept = g_build_filename(folder, name, NULL);
    bool linked = may_link && link(file, kept) == 0;
    if (!linked && !ra_files_copy(file, kept, RA_COPY_TIME | RA_COPY_SYNC, err)) {
        unlink(kept);
        return false;
    }
    remove_oldest(folder, name);
    ra_files_sync_folder(folder);
    return true;
}

bool ra_replaced_keep(const char *file, const char *path, struct emu_error *err)
{
    return keep(file, path, false, err);
}

bool ra_replaced_keep_copy(const char *copy, const char *path, struct emu_error *err)
{
    return keep(copy, path, true, err);
}
