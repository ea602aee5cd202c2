#include "backends/common/paths.h"

#include "base/loop.h"

#include <mntent.h>
#include <string.h>
#include <sys/stat.h>

#define LINKS_LIMIT 40

char **ra_paths_mounts(void)
{
    g_autoptr(GStrvBuilder) mounts = g_strv_builder_new();
    FILE *table = setmntent("/proc/self/mounts", "re");
    struct mntent entry;
    char line[4 * PATH_MAX];
    while (table && getmntent_r(table, &entry, line, sizeof line)) {
        if (g_str_equal(entry.mnt_type, "fuse.emufs"))
            g_strv_builder_add(mounts, entry.mnt_dir);
    }
    if (table)
        endmntent(table);
    return g_strv_builder_end(mounts);
}

/* realpath would enter the mount before its result could be checked. */
char *ra_paths_resolve(const char *path, char *const *mounts)
{
    g_autofree char *done = g_strdup("/");
    g_autoptr(GString) left = g_string_new(path);
    for (unsigned links = 0; left->len > 0;) {
        size_t length = strcspn(left->str, "/");
        g_autofree char *name = g_strndup(left->str, length);
        g_string_erase(left, 0, (gssize)MIN(length + 1, left->len));

        g_autofree char *next = g_canonicalize_filename(name, done);
        if (g_strv_contains((const char *const *)mounts, next))
            return NULL;
        g_autofree char *target = g_file_read_link(next, NULL);
        if (!target) {
            g_free(done);
            done = g_steal_pointer(&next);
            continue;
        }
        if (++links > LINKS_LIMIT)
            return NULL;
        g_string_prepend(g_string_prepend_c(left, '/'), target);
        if (g_path_is_absolute(target))
            done[1] = '\0';
    }
    return g_steal_pointer(&done);
}

int64_t ra_paths_modified(const char *path)
{
    struct stat info;
    if (stat(path, &info) != 0)
        return -1;
    return info.st_mtim.tv_sec * SECONDS + info.st_mtim.tv_nsec / 1000;
}
