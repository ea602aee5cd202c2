#include "backends/common/saved_files.h"

#include "backends/common/little_endian.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

char *ra_files_stamp(const char *path)
{
    struct stat info;
    if (stat(path, &info) != 0)
        return NULL;
    return g_strdup_printf("%jx-%jx-%jx-%jx.%lx-%jx.%lx", (uintmax_t)info.st_dev,
                           (uintmax_t)info.st_ino, (uintmax_t)info.st_size,
                           (uintmax_t)info.st_mtime, (unsigned long)info.st_mtim.tv_nsec,
                           (uintmax_t)info.st_ctime, (unsigned long)info.st_ctim.tv_nsec);
}

uint64_t ra_files_footprint(const char *path)
{
    struct stat info;
    return stat(path, &info) == 0 ? (uint64_t)MAX(info.st_size, info.st_blocks * S_BLKSIZE) : 0;
}

uint64_t ra_files_room(const char *path)
{
    struct statvfs disk;
    if (statvfs(path, &disk) != 0 || disk.f_blocks == 0)
        return UINT64_MAX;
    return (uint64_t)(geteuid() == 0 ? disk.f_bfree : disk.f_bavail) * disk.f_frsize;
}

bool ra_files_protected(const char *path)
{
    struct stat info;
    if (stat(path, &info) != 0) {
        g_autofree char *folder = g_path_get_dirname(path);
        return access(folder, W_OK | X_OK) != 0;
    }
    return !S_ISREG(info.st_mode) || !(info.st_mode & 0222) || access(path, R_OK | W_OK) != 0;
}

/* "#RZIPv", a version and '#'; the size of a chunk and, filled in last, of the whole; then each
 * chunk's compressed size and data. */
static bool compressed_is_whole(int fd, const uint8_t header[20], off_t size)
{
    uint64_t chunk = lr_get_number(header + 8, 4);
    uint64_t total = lr_get_number(header + 12, 8);
    off_t at = 20;
    for (uint64_t covered = 0; chunk > 0 && covered < total; covered += chunk) {
        uint8_t length[4];
        if (pread(fd, length, sizeof length, at) != sizeof length || !lr_get_number(length, 4))
            return false;
        at += (off_t)(sizeof length + lr_get_number(length, 4));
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
        at += (off_t)(sizeof block + (lr_get_number(block + 4, 4) + 7) / 8 * 8);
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

bool ra_files_state_is_whole(const char *path)
{
    return examine(path, state_is_whole);
}

bool ra_files_png_is_whole(const char *path)
{
    return examine(path, png_is_whole);
}

static bool copy_open_files(int source, int target, unsigned flags)
{
    struct stat info;
    ssize_t moved = 0;
    while ((moved = sendfile(target, source, NULL, INT_MAX)) > 0)
        continue;
    if (moved < 0 || fstat(source, &info) != 0)
        return false;
    /* Only the owner may set a time, and the bytes are what matters. */
    if (flags & RA_COPY_TIME)
        futimens(target, (struct timespec[]){info.st_atim, info.st_mtim});
    return !(flags & RA_COPY_SYNC) || fsync(target) == 0 || errno == EINVAL;
}

/* RetroArch, which may be another user, must be able to write the new file as it could the old. */
static int create_like(int source, const char *path)
{
    struct stat info;
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (fd >= 0 && fstat(source, &info) == 0 &&
        (fchown(fd, info.st_uid, info.st_gid) == 0 || errno == EPERM))
        fchmod(fd, (info.st_mode & 0777) | 0600);
    return fd;
}

bool ra_files_copy(const char *from, const char *to, unsigned flags, struct emu_error *err)
{
    int source = open(from, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (source < 0)
        return emu_fail_errno(err, errno, "cannot read %s", from);
    int target = create_like(source, to);
    if (target < 0 && errno == EEXIST)
        target = open(to, O_WRONLY | O_TRUNC | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW);
    bool ok = (target >= 0 && copy_open_files(source, target, flags)) ||
              emu_fail_errno(err, errno, "cannot copy %s to %s", from, to);
    close(source);
    if (target >= 0)
        close(target);
    return ok;
}

void ra_files_sync_folder(const char *folder)
{
    int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd >= 0) {
        fsync(fd);
        close(fd);
    }
}
