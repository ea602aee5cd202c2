#include "backends/retroarch/states/backup_folder.h"

#include "backends/retroarch/states/journal.h"
#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define LOCK_PATIENCE (8 * SECONDS)

static char *name_for(const struct ra_places *places)
{
    g_autofree char *identity = g_strconcat(places->roots->pdata[0], "\n", places->game, NULL);
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, identity, -1);
    return g_strdup_printf("%s-%.16s", places->pictures ? "pictures" : "states", hash);
}

static char *link_for(const struct ra_places *places)
{
    g_autofree char *name = name_for(places);
    return g_strdup_printf("%s/.emufs-backup-%s", (char *)places->roots->pdata[0], name);
}

static char *own_path_for(const struct ra_places *places)
{
    g_autofree char *store = file_state_folder();
    g_autofree char *name = name_for(places);
    return g_build_filename(store, "backup", name, NULL);
}

static int try_lock(const char *path)
{
    struct stat info;
    int fd = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (fd < 0)
        return -1;
    if (flock(fd, LOCK_EX | LOCK_NB) == 0 && fstat(fd, &info) == 0 && info.st_nlink > 0)
        return fd;
    close(fd);
    errno = EWOULDBLOCK;
    return -1;
}

int ra_backup_folder_lock(struct loop *loop, const char *path, bool create, struct emu_error *err)
{
    for (int64_t deadline = loop_now() + LOCK_PATIENCE; loop_now() < deadline;) {
        int fd = !create || g_mkdir_with_parents(path, 0700) == 0 ? try_lock(path) : -1;
        if (fd >= 0)
            return fd;
        if (errno != EWOULDBLOCK) {
            emu_fail_errno(err, errno, "cannot keep the player's files safe in %s", path);
            return -1;
        }
        if (!task_sleep(loop, 20 * MILLISECONDS, err))
            return -1;
    }
    emu_fail(err, EMU_BUSY, "an earlier save of this game is still open; try again shortly");
    return -1;
}

bool ra_backup_folder_take_linked(struct ra_backup_folder *folder, struct loop *loop,
                                  const struct ra_places *places, struct emu_error *err)
{
    *folder = (struct ra_backup_folder){.link = link_for(places), .lock = -1};
    g_autofree char *name = name_for(places);
    g_autofree char *path = ra_places_resolve(places, folder->link);
    struct stat info;
    /* A journal says which files to overwrite, so only this user's is obeyed. */
    if (!path || !g_str_has_suffix(path, name) || lstat(path, &info) != 0 ||
        info.st_uid != geteuid() || info.st_mode & 0022)
        return true;
    struct emu_error failure;
    folder->lock = ra_backup_folder_lock(loop, path, false, &failure);
    if (folder->lock < 0)
        return failure.code == EMU_NOT_FOUND || emu_fail(err, failure.code, "%s", failure.text);
    folder->path = g_steal_pointer(&path);
    return true;
}

static void empty(const char *path, GHashTable *wanted)
{
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GList) values = wanted ? g_hash_table_get_values(wanted) : NULL;
    for (GList *value = values; value; value = value->next)
        g_hash_table_add(names, value->data);
    g_autoptr(GDir) dir = g_dir_open(path, 0, NULL);
    for (const char *name; dir && (name = g_dir_read_name(dir));) {
        g_autofree char *file = g_build_filename(path, name, NULL);
        if (!g_hash_table_contains(names, name))
            unlink(file);
    }
    rmdir(path);
}

/* Only one game's copies are kept between actions. */
static void remove_other_games(const char *own)
{
    g_autofree char *parent = g_path_get_dirname(own);
    g_autoptr(GDir) dir = g_dir_open(parent, 0, NULL);
    for (const char *name; dir && (name = g_dir_read_name(dir));) {
        g_autofree char *path = g_build_filename(parent, name, NULL);
        int lock = try_lock(path);
        if (lock < 0)
            continue;
        if (!ra_journal_exists(path))
            empty(path, NULL);
        close(lock);
    }
}

bool ra_backup_folder_take_own(struct ra_backup_folder *folder, struct loop *loop,
                               const struct ra_places *places, struct emu_error *err)
{
    *folder = (struct ra_backup_folder){own_path_for(places), link_for(places), -1};
    unlink(folder->link);
    /* Without a store, the copies lie among the states for as long as the action takes. */
    if (g_mkdir_with_parents(folder->path, 0700) != 0 || access(folder->path, W_OK) != 0) {
        g_free(folder->path);
        folder->path = g_strdup(folder->link);
    }
    folder->lock = ra_backup_folder_lock(loop, folder->path, true, err);
    if (folder->lock < 0 || ra_backup_folder_is_makeshift(folder))
        return folder->lock >= 0;
    if (!places->pictures)
        remove_other_games(folder->path);
    /* Not every filesystem has links, and this process finds the folder without one. */
    if (symlink(folder->path, folder->link) != 0)
        g_clear_pointer(&folder->link, g_free);
    return true;
}

bool ra_backup_folder_is_makeshift(const struct ra_backup_folder *folder)
{
    return g_strcmp0(folder->path, folder->link) == 0;
}

bool ra_backup_folder_in_use(const struct ra_places *places)
{
    g_autofree char *link = link_for(places);
    g_autofree char *own = own_path_for(places);
    return faccessat(AT_FDCWD, link, F_OK, AT_SYMLINK_NOFOLLOW) == 0 || ra_journal_exists(own);
}

void ra_backup_folder_tidy(const struct ra_backup_folder *folder, GHashTable *wanted)
{
    empty(folder->path, ra_backup_folder_is_makeshift(folder) ? NULL : wanted);
    if (folder->link)
        unlink(folder->link);
}

void ra_backup_folder_release(struct ra_backup_folder *folder)
{
    if (folder->lock >= 0)
        close(folder->lock);
    g_free(folder->path);
    g_free(folder->link);
    *folder = (struct ra_backup_folder){.lock = -1};
}
