#include "features/store.h"

#include "base/file.h"
#include "features/game_key.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define LOCK_PATIENCE (5 * SECONDS)

char *store_key(const struct game *game, struct emu_error *err)
{
    return emu_require_game(&game->status, err) ? game_key(game) : NULL;
}

char *store_path(const struct game *game, const char *name, struct emu_error *err)
{
    g_autofree char *root = file_state_folder();
    g_autofree char *key = store_key(game, err);
    return key ? g_build_filename(root, "games", key, name, NULL) : NULL;
}

bool store_damaged(const char *path, const char *how, struct emu_error *err)
{
    return emu_fail(err, EMU_IO,
                    "%s is damaged (%s) and was left as it is; mend it or move it away", path, how);
}

const char *store_check_header(const GString *content, const char *format, unsigned version,
                               const char *path, struct emu_error *err)
{
    g_autofree char *start = g_strdup_printf("emufs-%s ", format);
    char *end = NULL;
    uint64_t found = g_str_has_prefix(content->str, start)
                         ? g_ascii_strtoull(content->str + strlen(start), &end, 10)
                         : 0;
    if (found > version)
        emu_fail(err, EMU_IO,
                 "%s is of a newer emufs (format %" G_GUINT64_FORMAT
                 ") and was left as it is; upgrade emufs",
                 path, found);
    else if (found != version || !end || *(end += strspn(end, " \t\r")) != '\n')
        store_damaged(path, "its first line does not name its format", err);
    else
        return end + 1;
    return NULL;
}

struct store_stamp store_stamp_of(const char *path)
{
    struct stat info;
    if (stat(path, &info) != 0)
        return (struct store_stamp){0};
    return (struct store_stamp){info.st_ino, (uint64_t)info.st_size,
                                info.st_ctim.tv_sec * 1000 * SECONDS + info.st_ctim.tv_nsec};
}

bool store_stamp_equal(struct store_stamp a, struct store_stamp b)
{
    return a.inode == b.inode && a.size == b.size && a.changed == b.changed;
}

int store_lock(const struct game *game, struct emu_error *err)
{
    g_autofree char *folder = store_path(game, NULL, err);
    if (!folder)
        return -1;
    int fd = g_mkdir_with_parents(folder, 0700) == 0 ? open(folder, O_RDONLY | O_CLOEXEC) : -1;
    if (fd < 0) {
        emu_fail_errno(err, errno, "cannot use %s", folder);
        return -1;
    }
    game_key_record(game, strrchr(folder, '/') + 1);
    int64_t deadline = loop_now() + LOCK_PATIENCE;
    while (flock(fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        if (loop_now() > deadline
                ? !emu_fail(err, EMU_BUSY, "another program keeps %s locked", folder)
                : !task_sleep(emu_loop(game->emu), 2 * MILLISECONDS, err)) {
            close(fd);
            return -1;
        }
    }
    return fd;
}

static int by_name(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

void store_list(const char *folder, GPtrArray *names)
{
    g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
    for (const char *name; dir && (name = g_dir_read_name(dir));) {
        if (*name != '.')
            g_ptr_array_add(names, g_strdup(name));
    }
    g_ptr_array_sort(names, by_name);
}
