#include "features/search/snapshot_store.h"

#include "base/file.h"
#include "features/search/diff.h"
#include "features/store/store.h"
#include "model/value.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#define FOLDER "snapshots"
#define FILE_LIMIT (CAPTURE_LIMIT + 65536)

struct snapshot_store {
    struct snapshot *last;
    char *path;
    struct store_stamp stamp;
};

struct snapshot_store *snapshot_store_new(void)
{
    return g_new0(struct snapshot_store, 1);
}

static void forget(struct snapshot_store *snapshots)
{
    g_clear_pointer(&snapshots->last, snapshot_unref);
    g_clear_pointer(&snapshots->path, g_free);
}

void snapshot_store_free(struct snapshot_store *snapshots)
{
    forget(snapshots);
    g_free(snapshots);
}

static char *path_of(const struct game *game, const char *name, struct emu_error *err)
{
    g_autofree char *below = g_build_filename(FOLDER, name, NULL);
    return game && (!name || value_check_name(name, err)) ? store_path(game, below, err) : NULL;
}

static bool fail_missing(const char *name, struct emu_error *err)
{
    return emu_fail(err, EMU_NOT_FOUND,
                    "this game has no snapshot \"%s\" (those of another game cannot be used)",
                    name);
}

static bool list_for(const struct game *game, GPtrArray *names, struct emu_error *err)
{
    g_autofree char *folder = path_of(game, NULL, err);
    if (folder)
        store_list(folder, names);
    return folder != NULL;
}

bool snapshot_store_list(struct session *session, GPtrArray *names, struct emu_error *err)
{
    g_autoptr(game_t) game = session_game(session, err);
    return list_for(game, names, err);
}

bool snapshot_store_exists(struct session *session, const char *name, struct emu_error *err)
{
    g_autoptr(game_t) game = session_game(session, err);
    g_autofree char *path = path_of(game, name, err);
    return path && (access(path, F_OK) == 0 || fail_missing(name, err));
}

static bool check_room(const struct game *game, const char *path, const char *name,
                       struct emu_error *err)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    if (access(path, F_OK) == 0)
        return emu_fail(err, EMU_EXISTS, "the snapshot \"%s\" exists already; delete it first",
                        name);
    return list_for(game, names, err) &&
           (names->len < SNAPSHOTS_LIMIT ||
            emu_fail(err, EMU_TOO_BIG, "a game has at most %d snapshots", SNAPSHOTS_LIMIT));
}

static bool store(const struct game *game, const char *path, const GArray *areas, uint8_t **data,
                  struct emu_error *err)
{
    g_autofree char *key = store_key(game, err);
    g_autofree char *header = snapshot_header(key, areas, *data);
    size_t size = capture_size(areas);
    size_t header_size = strlen(header);
    uint8_t *file = g_try_realloc(*data, header_size + size);
    if (!file)
        return emu_fail_errno(err, ENOMEM, "cannot store the snapshot");
    *data = file;
    memmove(file + header_size, file, size);
    memcpy(file, header, header_size * sizeof *header);
    return file_write(path, file, header_size + size, err);
}

bool snapshot_store_take(struct session *session, const char *name, struct emu_error *err)
{
    g_autoptr(game_t) game = session_game(session, err);
    g_autofree char *path = path_of(game, name, err);
    if (!path || !check_room(game, path, name, err))
        return false;
    g_autoptr(GArray) areas = capture_areas(game, "", err);
    g_autofree uint8_t *data = areas ? capture_allocate(capture_size(areas), err) : NULL;
    int lock = data && capture_read(game, areas, true, data, err) ? store_lock(game, err) : -1;
    if (lock < 0)
        return false;
    bool ok = check_room(game, path, name, err) && store(game, path, areas, &data, err);
    close(lock);
    return ok;
}

bool snapshot_store_delete(struct session *session, const char *name, struct emu_error *err)
{
    g_autoptr(game_t) game = session_game(session, err);
    g_autofree char *path = path_of(game, name, err);
    forget(session->snapshots);
    if (!path || unlink(path) == 0)
        return path != NULL;
    return errno == ENOENT ? fail_missing(name, err)
                           : emu_fail_errno(err, errno, "cannot delete %s", path);
}

static struct snapshot *open_for(struct snapshot_store *snapshots, const struct game *game,
                                 const char *name, struct emu_error *err)
{
    g_autofree char *path = path_of(game, name, err);
    if (!path)
        return NULL;
    struct store_stamp stamp = store_stamp_of(path);
    if (g_strcmp0(path, snapshots->path) != 0 || !store_stamp_equal(stamp, snapshots->stamp)) {
        forget(snapshots);
        GString *file = file_read(path, FILE_LIMIT, err);
        if (!file && err->code == EMU_NOT_FOUND)
            fail_missing(name, err);
        snapshots->last = file ? snapshot_parse(file, path, err) : NULL;
        if (!snapshots->last)
            return NULL;
        snapshots->path = g_steal_pointer(&path);
        snapshots->stamp = stamp;
    }
    return snapshot_ref(snapshots->last);
}

struct snapshot *snapshot_store_open(struct session *session, const char *name,
                                     struct emu_error *err)
{
    g_autoptr(game_t) game = session_game(session, err);
    return open_for(session->snapshots, game, name, err);
}

/* The snapshot's areas, where the game has them now. */
static GArray *locate(const struct snapshot *snapshot, const struct game *game, bool writing,
                      struct emu_error *err)
{
    g_autofree char *key = store_key(game, err);
    if (strcmp(key, snapshot->game) != 0) {
        emu_fail(err, EMU_INVALID, "the snapshot is of another game, %s", snapshot->game);
        return NULL;
    }
    g_autoptr(GArray) areas = g_array_copy(snapshot->areas);
    for (unsigned i = 0; i < areas->len; i++) {
        struct area *area = &g_array_index(areas, struct area, i);
        bool other_ram = strcmp(area->base, "ram") == 0 && area->size != game->map->ram_size;
        if (other_ram
                ? !emu_fail(err, EMU_INVALID, "ram has another size now")
                : !map_locate(game->map, area->base, 0, area->size, writing, &area->start, err)) {
            emu_fail(err, EMU_INVALID, "the snapshot does not fit this core: %s", err->text);
            return NULL;
        }
    }
    return g_steal_pointer(&areas);
}

struct results *snapshot_store_diff(struct session *session, const char *name,
                                    struct emu_error *err)
{
    g_autoptr(game_t) game = session_game(session, err);
    g_autoptr(snapshot_t) snapshot = open_for(session->snapshots, game, name, err);
    g_autoptr(GArray) areas = snapshot ? locate(snapshot, game, false, err) : NULL;
    g_autofree uint8_t *now = areas ? capture_allocate(capture_size(areas), err) : NULL;
    if (!now || !capture_read(game, areas, false, now, err))
        return NULL;
    return diff_new(snapshot, g_steal_pointer(&now));
}

bool snapshot_store_restore(struct session *session, const char *name, struct emu_error *err)
{
    g_autoptr(game_t) game = session_game(session, err);
    g_autoptr(snapshot_t) snapshot = open_for(session->snapshots, game, name, err);
    g_autoptr(GArray) areas = snapshot ? locate(snapshot, game, true, err) : NULL;
    return areas && capture_write(game, areas, snapshot->data, err);
}
