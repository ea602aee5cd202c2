#include "backends/libretro/battery.h"

#include "backends/common/replaced.h"
#include "backends/common/rzip.h"
#include "backends/libretro/rom.h"
#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

struct lr_battery {
    char *path;       /* with links followed, so that a link stays a link */
    int folder;       /* holds the claim */
    GBytes *on_disk;  /* unpacked; empty if there is no file */
    GBytes *save_ram; /* as last loaded or stored */
    bool ours;        /* the file is as we wrote it */
};

static char *resolve(const char *path, struct emu_error *err)
{
    char *real = realpath(path, NULL);
    if (real)
        return real;
    if (errno != ENOENT || g_file_test(path, G_FILE_TEST_IS_SYMLINK)) {
        emu_fail_errno(err, errno, "--sram: cannot use %s", path);
        return NULL;
    }
    g_autofree char *given = g_path_get_dirname(path);
    g_autofree char *name = g_path_get_basename(path);
    g_autofree char *folder = realpath(given, NULL);
    if (!folder) {
        emu_fail_errno(err, errno, "--sram: cannot use the folder %s", given);
        return NULL;
    }
    return g_build_filename(folder, name, NULL);
}

static bool check_file(const char *path, const char *game, struct emu_error *err)
{
    struct stat file;
    struct stat rom;
    if (stat(path, &file) != 0)
        return true;
    if (!S_ISREG(file.st_mode))
        return emu_fail(err, EMU_INVALID, "--sram: %s is not a regular file", path);
    g_autofree char *rom_file = game ? lr_rom_file(game, NULL) : NULL;
    if (rom_file && stat(rom_file, &rom) == 0 && rom.st_dev == file.st_dev &&
        rom.st_ino == file.st_ino)
        return emu_fail(err, EMU_INVALID, "--sram: %s is the game itself; name its .srm file",
                        path);
    return access(path, R_OK | W_OK) == 0 ||
           emu_fail_errno(err, errno, "--sram: cannot write %s", path);
}

/* A lock on the file would go with the first replacement, and a lock file would litter the user's
 * folder. So the claim is a lock on one byte of the folder, chosen by the file's name. A folder
 * takes only shared locks: each writer sets one, then looks for another's. */
static bool claim(struct lr_battery *battery, struct emu_error *err)
{
    g_autofree char *folder = g_path_get_dirname(battery->path);
    const char *name = strrchr(battery->path, '/');
    struct flock mine = {
        .l_type = F_RDLCK,
        .l_whence = SEEK_SET,
        .l_start = (off_t)crc32_z(0, (const Bytef *)name, strlen(name)),
        .l_len = 1,
    };
    struct flock other = mine;
    other.l_type = F_WRLCK;

    battery->folder = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (battery->folder < 0 || access(folder, W_OK) != 0 ||
        fcntl(battery->folder, F_OFD_SETLK, &mine) != 0 ||
        fcntl(battery->folder, F_OFD_GETLK, &other) != 0)
        return emu_fail_errno(err, errno, "--sram: cannot write in %s", folder);
    if (other.l_type != F_UNLCK)
        return emu_fail(err, EMU_BUSY,
                        "--sram: another emufs keeps %s up to date; end it, join its game with "
                        "--share, or name another file",
                        battery->path);
    return true;
}

struct lr_battery *lr_battery_open(const char *path, const char *game, struct emu_error *err)
{
    struct lr_battery *battery = g_new0(struct lr_battery, 1);
    battery->folder = -1;
    battery->path = resolve(path, err);
    if (battery->path && check_file(battery->path, game, err) && claim(battery, err))
        return battery;
    lr_battery_close(battery);
    return NULL;
}

void lr_battery_close(struct lr_battery *battery)
{
    if (!battery)
        return;
    if (battery->folder >= 0)
        close(battery->folder);
    g_clear_pointer(&battery->on_disk, g_bytes_unref);
    g_clear_pointer(&battery->save_ram, g_bytes_unref);
    g_free(battery->path);
    g_free(battery);
}

static GBytes *read_save(const char *path, struct emu_error *err)
{
    err = EMU_ERROR_OR_OWN(err);
    GString *content = file_read(path, LR_BATTERY_LIMIT, err);
    if (!content)
        return err->code == EMU_NOT_FOUND ? g_bytes_new(NULL, 0) : NULL;
    g_autoptr(GBytes) file = g_string_free_to_bytes(content);
    return lr_rzip_unpack(file, LR_BATTERY_LIMIT, path, err);
}

static void remember(struct lr_battery *battery, GBytes *on_disk, const void *save_ram, size_t size)
{
    g_clear_pointer(&battery->on_disk, g_bytes_unref);
    g_clear_pointer(&battery->save_ram, g_bytes_unref);
    battery->on_disk = g_bytes_ref(on_disk);
    battery->save_ram = g_bytes_new(save_ram, size);
}

bool lr_battery_load(struct lr_battery *battery, void *save_ram, size_t size, struct emu_error *err)
{
    g_autoptr(GBytes) save = read_save(battery->path, err);
    if (!save)
        return false;
    battery->ours = battery->ours && g_bytes_equal(save, battery->on_disk);
    size_t covered = MIN(size, g_bytes_get_size(save));
    if (covered > 0)
        memcpy(save_ram, g_bytes_get_data(save, NULL), covered);
    remember(battery, save, save_ram, size);
    return true;
}

/* mGBA's block shrinks once the game shows which chip it has. That alone is no change. */
static bool is_unchanged(const struct lr_battery *battery, const void *save_ram, size_t size)
{
    return size <= g_bytes_get_size(battery->save_ram) &&
           memcmp(save_ram, g_bytes_get_data(battery->save_ram, NULL), size) == 0;
}

/* What the file has past the core's block is kept: other emulators put a cartridge's clock there.
 */
static GBytes *laid_over(GBytes *old, const void *save_ram, size_t size)
{
    size_t total = MAX(size, g_bytes_get_size(old));
    char *content = memcpy(g_malloc(total), save_ram, size);
    if (total > size)
        memcpy(content + size, (const char *)g_bytes_get_data(old, NULL) + size, total - size);
    return g_bytes_new_take(content, total);
}

/* Not file_write, which clears old drafts out of the folder: this folder is the user's. */
static bool replace(const char *path, GBytes *content, struct emu_error *err)
{
    struct stat old;
    bool existed = stat(path, &old) == 0;
    mode_t mode = existed ? old.st_mode & 0777 : 0666;
    g_autoptr(GError) error = NULL;
    if (!g_file_set_contents_full(
            path, g_bytes_get_data(content, NULL), (gssize)g_bytes_get_size(content),
            G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE, (int)mode, &error))
        return emu_fail(err, error->code == G_FILE_ERROR_NOSPC ? EMU_DISK_FULL : EMU_IO,
                        "cannot keep the battery save in %s: %s", path, error->message);
    if (existed && (chown(path, old.st_uid, old.st_gid) == 0 || errno == EPERM))
        chmod(path, mode);
    return true;
}

/* It may be another game's, named by mistake, or newer than a state that has been loaded. */
static bool keep_found(const struct lr_battery *battery, GBytes *found, struct emu_error *err)
{
    if (battery->ours || g_bytes_get_size(found) == 0)
        return true;
    return ra_replaced_keep(battery->path, battery->path, err);
}

bool lr_battery_store(struct lr_battery *battery, const void *save_ram, size_t size,
                      struct emu_error *err)
{
    if (!battery->on_disk)
        return emu_fail(err, EMU_BUSY, "the core had no save RAM at power-on, so %s is not used",
                        battery->path);
    if (size == 0 || is_unchanged(battery, save_ram, size))
        return true;

    g_autoptr(GBytes) found = read_save(battery->path, err);
    if (!found)
        return false;
    if (g_bytes_get_size(found) > 0 && !g_bytes_equal(found, battery->on_disk))
        return emu_fail(err, EMU_BUSY,
                        "another program changed %s, so the game's save is not written over it; "
                        "save a state to keep this game, and load the game again to take the file",
                        battery->path);

    g_autoptr(GBytes) content = laid_over(found, save_ram, size);
    if (!g_bytes_equal(content, found)) {
        if (!keep_found(battery, found, err) || !replace(battery->path, content, err))
            return false;
        battery->ours = true;
    }
    remember(battery, content, save_ram, size);
    return true;
}
