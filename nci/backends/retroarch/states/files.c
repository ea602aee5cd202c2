#include "backends/retroarch/states/files.h"

#include "base/loop.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#define LEVELS 3

static void list(const char *folder, const char *prefix, GPtrArray *files, GPtrArray *folders)
{
    DIR *dir = opendir(folder);
    for (struct dirent *entry; dir && (entry = readdir(dir));) {
        bool named = g_str_has_prefix(entry->d_name, prefix);
        if (entry->d_type == DT_REG && !named)
            continue;
        g_autofree char *path = g_build_filename(folder, entry->d_name, NULL);
        if (entry->d_type == DT_REG || !g_file_test(path, G_FILE_TEST_IS_DIR)) {
            if (named)
                g_ptr_array_add(files, g_steal_pointer(&path));
        } else if (entry->d_name[0] != '.') {
            g_ptr_array_add(folders, g_steal_pointer(&path));
        }
    }
    if (dir)
        closedir(dir);
}

GPtrArray *files_below(const char *folder, const char *prefix)
{
    GPtrArray *files = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) folders = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(folders, g_strdup(folder));
    for (unsigned level = 0, next = 0; level < LEVELS; level++) {
        for (unsigned end = folders->len; next < end; next++)
            list(folders->pdata[next], prefix, files, folders);
    }
    return files;
}

bool files_slot_of(const char *path, const char *game, int *slot)
{
    g_autofree char *name = g_path_get_basename(path);
    g_autofree char *prefix = g_strconcat(game, ".state", NULL);
    if (!g_str_has_prefix(name, prefix))
        return false;
    const char *suffix = name + strlen(prefix);
    guint64 number = 0;
    if (strcmp(suffix, ".auto") == 0) {
        *slot = EMU_SLOT_AUTO;
        return true;
    }
    if (*suffix &&
        (*suffix == '0' || !g_ascii_string_to_unsigned(suffix, 10, 1, INT_MAX, &number, NULL)))
        return false;
    *slot = (int)number;
    return true;
}

GPtrArray *files_of_states(const char *folder, const char *game)
{
    g_autofree char *prefix = g_strconcat(game, ".state", NULL);
    GPtrArray *files = files_below(folder, prefix);
    for (unsigned i = files->len; i-- > 0;) {
        const char *path = files->pdata[i];
        size_t extra = g_str_has_suffix(path, ".png") ? strlen(".png") : 0;
        g_autofree char *state = g_strndup(path, strlen(path) - extra);
        int slot = 0;
        if (!files_slot_of(state, game, &slot))
            g_ptr_array_remove_index_fast(files, i);
    }
    return files;
}

char *files_state_path(const char *sibling, const char *game, int slot)
{
    g_autofree char *folder = g_path_get_dirname(sibling);
    if (slot > 0)
        return g_strdup_printf("%s/%s.state%d", folder, game, slot);
    return g_strdup_printf("%s/%s.state%s", folder, game, slot == 0 ? "" : ".auto");
}

int64_t files_modified(const char *path)
{
    struct stat info;
    if (stat(path, &info) != 0)
        return -1;
    return info.st_mtim.tv_sec * SECONDS + info.st_mtim.tv_nsec / 1000;
}

uint64_t files_footprint(const char *path)
{
    struct stat info;
    return stat(path, &info) == 0 ? (uint64_t)MAX(info.st_size, info.st_blocks * S_BLKSIZE) : 0;
}

uint64_t files_room(const char *path)
{
    struct statvfs disk;
    if (statvfs(path, &disk) != 0 || disk.f_blocks == 0)
        return UINT64_MAX;
    return (uint64_t)(geteuid() == 0 ? disk.f_bfree : disk.f_bavail) * disk.f_frsize;
}

static uint64_t little_endian(const uint8_t *bytes, size_t count)
{
    uint64_t value = 0;
    while (count-- > 0)
        value = value << 8 | bytes[count];
    return value;
}

/* "#RZIPv", a version and '#'; the size of a chunk and, filled in last, of the whole; then each
 * chunk's compressed size and data. */
static bool compressed_is_whole(int fd, const uint8_t header[20], off_t size)
{
    uint64_t chunk = little_endian(header + 8, 4);
    uint64_t total = little_endian(header + 12, 8);
    off_t at = 20;
    for (uint64_t covered = 0; chunk > 0 && covered < total; covered += chunk) {
        uint8_t length[4];
        if (pread(fd, length, sizeof length, at) != sizeof length || !little_endian(length, 4))
            return false;
        at += (off_t)(sizeof length + little_endian(length, 4));
    }
    return chunk > 0 && total > 0 && at <= size;
}

/* "RASTATE" and a version; then blocks of a name, a size and data padded to 8, up to "END ". */
static bool plain_is_whole(int fd)
{
    uint8_t block[8];
    for (off_t at = 8; pread(fd, block, sizeof block, at) == sizeof block && block[0];) {
        if (memcmp(block, "END ", 4) == 0)
            return true;
        at += (off_t)(sizeof block + (little_endian(block + 4, 4) + 7) / 8 * 8);
    }
    return false;
}

static bool state_is_whole(int fd, off_t size)
{
    uint8_t header[20];
    if (pread(fd, header, sizeof header, 0) != sizeof header)
        return false;
    if (memcmp(header, "#RZIPv", 6) == 0)
        return compressed_is_whole(fd, header, size);
    return memcmp(header, "RASTATE", 7) == 0 && plain_is_whole(fd);
}

static bool png_is_whole(int fd, off_t size)
{
    char last[8];
    return pread(fd, last, sizeof last, size - 8) == sizeof last && memcmp(last, "IEND", 4) == 0;
}

static bool examine(const char *path, bool (*is_whole)(int fd, off_t size))
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return false;
    bool whole = is_whole(fd, lseek(fd, 0, SEEK_END));
    close(fd);
    return whole;
}

bool files_state_is_whole(const char *path)
{
    return examine(path, state_is_whole);
}

bool files_png_is_whole(const char *path)
{
    return examine(path, png_is_whole);
}

static bool copy_open_files(int source, int target)
{
    struct stat info;
    ssize_t moved = 0;
    while ((moved = sendfile(target, source, NULL, INT_MAX)) > 0)
        continue;
    if (moved < 0 || fstat(source, &info) != 0)
        return false;
    /* RetroArch, which may be another user, must be able to write the copy as it could the file. */
    if (fchown(target, info.st_uid, info.st_gid) == 0 || errno == EPERM)
        fchmod(target, info.st_mode & 0777);
    return futimens(target, (struct timespec[]){info.st_atim, info.st_mtim}) == 0;
}

bool files_copy(const char *from, const char *draft, const char *to, struct emu_error *err)
{
    int source = open(from, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    int target = source < 0 ? -1 : open(draft, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    bool ok = target >= 0 && copy_open_files(source, target) && rename(draft, to) == 0;
    if (!ok) {
        emu_fail_errno(err, errno, "cannot copy %s", from);
        unlink(draft);
    }
    if (source >= 0)
        close(source);
    if (target >= 0)
        close(target);
    return ok;
}
