#include "features/store/store.h"

#include "base/file.h"
#include "features/store/game_key.h"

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

static bool await_flock(struct loop *loop, int fd, const char *folder, int64_t deadline,
                        struct emu_error *err)
{
    while (flock(fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        if (loop_now() > deadline)
            return emu_fail(err, EMU_BUSY, "another program keeps %s locked", folder);
        if (!task_sleep(loop, 2 * MILLISECONDS, err))
            return false;
    }
    return true;
}

int store_lock(struct session *session, const struct game *game, struct emu_error *err)
{
    struct loop *loop = emu_loop(session->emu);
    int64_t deadline = loop_now() + LOCK_PATIENCE;
    g_autofree char *folder = store_path(game, NULL, err);
    /* Our own tasks queue here, however long that takes, so that none is refused for another. */
    if (!folder || !task_lock(loop, &session->storing, err))
        return -1;
    int fd = g_mkdir_with_parents(folder, 0700) == 0 ? open(folder, O_RDONLY | O_CLOEXEC) : -1;
    if (fd < 0) {
        emu_fail_errno(err, errno, "cannot use %s", folder);
        task_unlock(&session->storing);
        return -1;
    }
    game_key_record(game, strrchr(folder, '/') + 1);
    if (await_flock(loop, fd, folder, deadline, err))
        return fd;
    store_unlock(session, fd);
    return -1;
}

void store_unlock(struct session *session, int lock)
{
    close(lock);
    task_unlock(&session->storing);
}

int store_by_name(const void *a, const void *b)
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
    g_ptr_array_sort(names, store_by_name);
}
