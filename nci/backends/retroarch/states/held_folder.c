#include "backends/retroarch/states/held_folder.h"

#include "backends/common/paths.h"
#include "backends/common/replaced.h"
#include "backends/retroarch/states/backup_folder.h"
#include "base/work.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* Present once every file was held. A state that came soon after answers emufs's own key press. */
#define READY ".ready"
#define OURS_WITHIN (30 * SECONDS)

static char *held_folder(const struct ra_places *places)
{
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA1, places->game, -1);
    return g_strdup_printf("%s/.emufs-held-%.12s", (char *)places->roots->pdata[0], hash);
}

bool ra_held_folder_exists(const struct ra_places *places)
{
    g_autofree char *held = held_folder(places);
    return !places->pictures && g_file_test(held, G_FILE_TEST_IS_DIR);
}

/* A held file's name is its sub-folder, escaped, then '=' and what follows the game's name. */
static char *home_of(const struct ra_places *places, const char *name)
{
    const char *suffix = strchr(name, '=');
    g_autofree char *below = suffix ? g_uri_unescape_segment(name, suffix, NULL) : NULL;
    g_autofree char *given = below ? g_build_filename(places->roots->pdata[0], below, NULL) : NULL;
    g_autofree char *folder = given ? ra_places_resolve(places, given) : NULL;
    return folder ? g_strdup_printf("%s/%s%s", folder, places->game, suffix + 1) : NULL;
}

/* What was written since may be the player's own. It stays if it came well after the key press, and
 * is otherwise given another name. Returns whether it stays. */
static bool spare(const char *path, int64_t ready_time)
{
    int64_t modified = ra_paths_modified(path);
    if (modified > ready_time + OURS_WITHIN)
        return true;
    if (modified < ready_time)
        return false;
    g_autofree char *displaced = g_strconcat(path, ".emufs-displaced", NULL);
    return rename(path, displaced) != 0;
}

static bool move_home(const char *path, const char *home, int64_t ready_time, struct emu_error *err)
{
    if (!spare(home, ready_time))
        return rename(path, home) == 0 ||
               emu_fail_errno(err, errno, "cannot move %s back to %s", path, home);
    if (!ra_replaced_keep(path, home, err))
        return false;
    unlink(path);
    return true;
}

static bool empty_held(void *data, struct emu_error *err)
{
    const struct ra_places *places = data;
    g_autofree char *held = held_folder(places);
    g_autofree char *ready = g_build_filename(held, READY, NULL);
    int64_t ready_time = ra_paths_modified(ready);
    g_autoptr(GPtrArray) files = ra_places_files(places);
    for (unsigned i = 0; ready_time >= 0 && i < files->len; i++)
        spare(files->pdata[i], ready_time);
    if (ready_time < 0)
        ready_time = ra_paths_modified(held);
    unlink(ready);

    bool ok = true;
    g_autoptr(GDir) dir = g_dir_open(held, 0, NULL);
    for (const char *name; dir && (name = g_dir_read_name(dir));) {
        g_autofree char *path = g_build_filename(held, name, NULL);
        g_autofree char *home = home_of(places, name);
        if (home)
            ok &= move_home(path, home, ready_time, err);
        else if (*name == '.')
            unlink(path);
    }
    rmdir(held);
    return ok;
}

bool ra_held_folder_recover(struct loop *loop, const struct ra_places *places,
                            struct emu_error *err)
{
    if (!ra_held_folder_exists(places))
        return true;
    g_autofree char *held = held_folder(places);
    struct emu_error failure;
    int lock = ra_backup_folder_lock(loop, held, false, &failure);
    if (lock < 0)
        return failure.code == EMU_NOT_FOUND || emu_fail(err, failure.code, "%s", failure.text);
    bool ok = work_run(loop, empty_held, (void *)places, err);
    close(lock);
    return ok;
}
