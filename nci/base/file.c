#include "base/file.h"

#include "base/work.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define DRAFT ".draft-"
#define DRAFT_LIFE_SECONDS 3600

static GString *read_open_file(int fd, const char *path, size_t limit, struct emu_error *err)
{
    struct stat info;
    if (fstat(fd, &info) != 0 || !S_ISREG(info.st_mode)) {
        emu_fail(err, EMU_INVALID, "%s is not a regular file", path);
        return NULL;
    }

    bool too_big = (size_t)info.st_size > limit;
    g_autoptr(GString) content = g_string_sized_new(too_big ? 0 : (size_t)info.st_size);
    while (!too_big) {
        char block[16384];
        ssize_t got = read(fd, block, sizeof block);
        if (got == 0)
            return g_steal_pointer(&content);
        if (got < 0) {
            emu_fail_errno(err, errno, "cannot read %s", path);
            return NULL;
        }
        g_string_append_len(content, block, got);
        too_big = content->len > limit;
    }
    emu_fail(err, EMU_TOO_BIG, "%s is over the limit of %zu bytes", path, limit);
    return NULL;
}

GString *file_read(const char *path, size_t limit, struct emu_error *err)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (fd < 0) {
        emu_fail_errno(err, errno, "cannot open %s", path);
        return NULL;
    }
    GString *content = read_open_file(fd, path, limit, err);
    close(fd);
    return content;
}

struct reading {
    const char *path;
    size_t limit;
    GString *content;
};

static bool read_job(void *data, struct emu_error *err)
{
    struct reading *reading = data;
    reading->content = file_read(reading->path, reading->limit, err);
    return reading->content != NULL;
}

GString *file_read_on_worker(struct loop *loop, const char *path, size_t limit,
                             struct emu_error *err)
{
    struct reading reading = {.path = path, .limit = limit};
    work_run(loop, read_job, &reading, err);
    return reading.content;
}

static bool write_all(int fd, const char *data, size_t length)
{
    while (length > 0) {
        ssize_t put = write(fd, data, length);
        if (put < 0)
            return false;
        data += put;
        length -= (size_t)put;
    }
    return true;
}

/* A process that was killed while writing leaves its draft behind. */
static void remove_old_drafts(const char *folder)
{
    g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
    for (const char *name; dir && (name = g_dir_read_name(dir));) {
        struct stat info;
        g_autofree char *path =
            g_str_has_prefix(name, DRAFT) ? g_build_filename(folder, name, NULL) : NULL;
        if (path && lstat(path, &info) == 0 && info.st_mtime < time(NULL) - DRAFT_LIFE_SECONDS)
            unlink(path);
    }
}

/* So that the new name outlives a power cut. Not every filesystem can. */
static void sync_folder(const char *folder)
{
    int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd >= 0) {
        fsync(fd);
        close(fd);
    }
}

/* g_file_set_contents would do, but its temporary file is a visible sibling, which a crash would
 * leave among the stored files. */
static bool replace(const char *path, const void *data, size_t length, bool sync,
                    struct emu_error *err)
{
    g_autofree char *folder = g_path_get_dirname(path);
    if (g_mkdir_with_parents(folder, 0700) != 0)
        return emu_fail_errno(err, errno, "cannot create %s", folder);

    if (sync)
        remove_old_drafts(folder);
    g_autofree char *draft = g_build_filename(folder, DRAFT "XXXXXX", NULL);
    int fd = g_mkstemp_full(draft, O_WRONLY | O_CLOEXEC, 0666);
    if (fd < 0)
        return emu_fail_errno(err, errno, "cannot write %s", path);

    bool ok = write_all(fd, data, length) && (!sync || fsync(fd) == 0) && rename(draft, path) == 0;
    if (!ok) {
        emu_fail_errno(err, errno, "cannot write %s", path);
        unlink(draft);
    } else if (sync) {
        sync_folder(folder);
    }
    close(fd);
    return ok;
}

bool file_write(const char *path, const void *data, size_t length, struct emu_error *err)
{
    return replace(path, data, length, true, err);
}

bool file_write_unsynced(const char *path, const void *data, size_t length, struct emu_error *err)
{
    return replace(path, data, length, false, err);
}

static bool remove_job(void *path, struct emu_error *err)
{
    return unlink(path) == 0 || emu_fail_errno(err, errno, "cannot remove %s", (char *)path);
}

bool file_remove(struct loop *loop, const char *path, struct emu_error *err)
{
    return work_run(loop, remove_job, (void *)path, err);
}

char *file_state_folder(void)
{
    const char *state = g_getenv("XDG_STATE_HOME");
    if (state && g_path_is_absolute(state))
        return g_build_filename(state, "emufs", NULL);
    return g_build_filename(g_get_home_dir(), ".local", "state", "emufs", NULL);
}
