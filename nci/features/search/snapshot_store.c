#include "features/search/snapshot_store.h"

#include "base/file.h"
#include "base/work.h"
#include "features/search/diff.h"
#include "features/store/store.h"
#include "model/value.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#define FOLDER "snapshots"
#define LARGEST_SRAMX ((size_t)120 * 1024)
#define FILE_LIMIT (CAPTURE_LIMIT + 65536)
/* How many stay loaded: two of any size, for comparing them, and more while they are small. */
#define ALWAYS_KEPT 2
#define MOST_KEPT 16
#define KEPT_SIZE ((size_t)16 * 1024 * 1024)

struct loaded {
    struct snapshot *snapshot;
    char *path;
    struct store_stamp stamp;
};

struct snapshot_store {
    GQueue loaded;            /* the last used first */
    struct task_lock loading; /* or each of a crowd would load its own copy */
};

struct snapshot_store *snapshot_store_new(void)
{
    return g_new0(struct snapshot_store, 1);
}

static void loaded_free(void *data)
{
    struct loaded *loaded = data;
    g_clear_pointer(&loaded->snapshot, snapshot_unref);
    g_free(loaded->path);
    g_free(loaded);
}

void snapshot_store_free(struct snapshot_store *snapshots)
{
    g_queue_clear_full(&snapshots->loaded, loaded_free);
    g_free(snapshots);
}

/* Takes it out of the queue; NULL if it is not there. */
static struct loaded *take_loaded(struct snapshot_store *snapshots, const char *path)
{
    for (GList *link = snapshots->loaded.head; link; link = link->next) {
        struct loaded *loaded = link->data;
        if (strcmp(loaded->path, path) == 0) {
            g_queue_delete_link(&snapshots->loaded, link);
            return loaded;
        }
    }
    return NULL;
}

static void make_room(struct snapshot_store *snapshots, uint64_t size)
{
    unsigned kept = 0;
    for (GList *link = snapshots->loaded.head; link; link = link->next, kept++) {
        size += ((struct loaded *)link->data)->stamp.size;
        if (kept + 1 >= ALWAYS_KEPT && (kept + 1 == MOST_KEPT || size > KEPT_SIZE))
            break;
    }
    while (snapshots->loaded.length > kept)
        loaded_free(g_queue_pop_tail(&snapshots->loaded));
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

struct storing {
    const char *path, *key;
    const GArray *areas;
    uint8_t **data; /* grows into the file's content */
};

static bool store_job(void *data, struct emu_error *err)
{
    const struct storing *job = data;
    g_autofree char *header = snapshot_header(job->key, job->areas, *job->data);
    size_t size = capture_size(job->areas);
    size_t header_size = strlen(header);
    uint8_t *file = g_try_realloc(*job->data, header_size + size);
    if (!file)
        return emu_fail_errno(err, ENOMEM, "cannot store the snapshot");
    *job->data = file;
    memmove(file + header_size, file, size);
    memcpy(file, header, header_size * sizeof *header);
    return file_write(job->path, file, header_size + size, err);
}

bool snapshot_store_take(struct session *session, const char *name, struct emu_error *err)
{
    g_autoptr(game_t) game = session_game(session, err);
    g_autofree char *path = path_of(game, name, err);
    if (!path || !check_room(game, path, name, err))
        return false;
    g_autoptr(GArray) areas = capture_areas(game, "", err);
    g_autofree uint8_t *data = areas ? capture_allocate(capture_size(areas), err) : NULL;
    if (!data || !capture_read(game, areas, true, data, err))
        return false;
    int lock = store_lock(session, game, err);
    if (lock < 0)
        return false;
    g_autofree char *key = store_key(game, err);
    struct storing job = {path, key, areas, &data};
    bool ok =
        check_room(game, path, name, err) && work_run(emu_loop(session->emu), store_job, &job, err);
    store_unlock(session, lock);
    return ok;
}

bool snapshot_store_delete(struct session *session, const char *name, struct emu_error *err)
{
    err = EMU_ERROR_OR_OWN(err);
    g_autoptr(game_t) game = session_game(session, err);
    g_autofree char *path = path_of(game, name, err);
    if (!path)
        return false;
    if (!file_remove(emu_loop(session->emu), path, err))
        return err->code == EMU_NOT_FOUND && fail_missing(name, err);
    struct loaded *loaded = take_loaded(session->snapshots, path);
    g_clear_pointer(&loaded, loaded_free);
    return true;
}

static bool load_job(void *data, struct emu_error *err)
{
    struct loaded *loaded = data;
    GString *file = file_read(loaded->path, FILE_LIMIT, err);
    loaded->snapshot = file ? snapshot_parse(file, loaded->path, err) : NULL;
    return loaded->snapshot != NULL;
}

static struct snapshot *load(struct session *session, const char *path, struct emu_error *err)
{
    struct snapshot_store *snapshots = session->snapshots;
    struct store_stamp stamp = store_stamp_of(path);
    struct loaded *loaded = take_loaded(snapshots, path);
    if (loaded && !store_stamp_equal(stamp, loaded->stamp))
        g_clear_pointer(&loaded, loaded_free);
    if (!loaded) {
        make_room(snapshots, stamp.size);
        loaded = g_new(struct loaded, 1);
        *loaded = (struct loaded){.path = g_strdup(path), .stamp = stamp};
        if (!work_run(emu_loop(session->emu), load_job, loaded, err)) {
            loaded_free(loaded);
            return NULL;
        }
    }
    g_queue_push_head(&snapshots->loaded, loaded);
    return snapshot_ref(loaded->snapshot);
}

static struct snapshot *open_for(struct session *session, const struct game *game, const char *name,
                                 struct emu_error *err)
{
    err = EMU_ERROR_OR_OWN(err);
    g_autofree char *path = path_of(game, name, err);
    if (!path || !task_lock(emu_loop(session->emu), &session->snapshots->loading, err))
        return NULL;
    struct snapshot *snapshot = load(session, path, err);
    task_unlock(&session->snapshots->loading);
    if (!snapshot && err->code == EMU_NOT_FOUND)
        fail_missing(name, err);
    return snapshot;
}

struct snapshot *snapshot_store_open(struct session *session, const char *name,
                                     struct emu_error *err)
{
    g_autoptr(game_t) game = session_game(session, err);
    return open_for(session, game, name, err);
}

/* An older emufs took for `wramx` whatever a core showed at its address. With 128 KiB of cartridge
 * RAM that was a part of the save on mGBA, and such a snapshot has no `sramx`. */
static bool holds_save_as_wramx(const struct snapshot *snapshot, const struct memory_map *map)
{
    const struct region *banks = map_region(map, "sramx", NULL);
    return banks && banks->size == LARGEST_SRAMX &&
           !snapshot_region(snapshot, "sramx", &(size_t){0}, NULL);
}

/* How much of `area` the game is known to have. The rest never was what its name says, or is save
 * RAM that the core no longer reports. */
static size_t true_size(const struct snapshot *snapshot, const struct memory_map *map,
                        const struct area *area)
{
    const struct region *region = map_region(map, area->base, NULL);
    const struct region_spec *spec = console_region(map->console, area->base);
    bool trims = map->console && map->console->trims_save;
    if (strcmp(area->base, "ram") == 0)
        return trims ? MIN(area->size, map->ram_size) : area->size;
    if (strcmp(area->base, "sram") == 0 && (region || trims))
        return MIN(area->size, region ? region->size : 0);
    if (!region && spec && map_stretch_over(map->quirks.misleading, spec->bus, spec->size))
        return 0;
    return strcmp(area->base, "wramx") == 0 && holds_save_as_wramx(snapshot, map) ? 0 : area->size;
}

static bool locate_area(const struct memory_map *map, struct area *area, struct emu_error *err)
{
    bool fixed_size = !map->console || !map->console->trims_save;
    if (strcmp(area->base, "ram") == 0 && fixed_size && area->size != map->ram_size)
        return emu_fail(err, EMU_INVALID, "ram has another size now");
    const struct region *region = map_region(map, area->base, NULL);
    if (region && !(region->flags & REGION_WRITABLE))
        return emu_fail(err, EMU_READ_ONLY, "%s is read-only", area->base);
    return area->size == 0 || map_locate(map, area->base, 0, area->size, false, &area->start, err);
}

/* The snapshot's areas, where the game has them now, and each cut to its true size. */
static GArray *locate(const struct snapshot *snapshot, const struct game *game,
                      struct emu_error *err)
{
    err = EMU_ERROR_OR_OWN(err);
    g_autofree char *key = store_key(game, err);
    if (strcmp(key, snapshot->game) != 0) {
        emu_fail(err, EMU_INVALID, "the snapshot is of another game, %s", snapshot->game);
        return NULL;
    }
    g_autoptr(GArray) areas = g_array_copy(snapshot->areas);
    for (unsigned i = 0; i < areas->len; i++) {
        struct area *area = &g_array_index(areas, struct area, i);
        area->size = true_size(snapshot, game->map, area);
        if (!locate_area(game->map, area, err)) {
            emu_fail(err, EMU_INVALID, "the snapshot does not fit this core: %s", err->text);
            return NULL;
        }
    }
    return g_steal_pointer(&areas);
}

/* Turns a capture of the cut `areas` into one of the snapshot's, with its bytes for what is cut. */
static void fill_in(const struct snapshot *snapshot, const GArray *areas, uint8_t *capture)
{
    size_t from = capture_size(areas);
    size_t to = capture_size(snapshot->areas);
    for (unsigned i = areas->len; i > 0 && from < to; i--) {
        size_t size = g_array_index(areas, struct area, i - 1).size;
        size_t stored = g_array_index(snapshot->areas, struct area, i - 1).size;
        from -= size;
        to -= stored;
        memmove(capture + to, capture + from, size);
        memcpy(capture + to + size, snapshot->data + to + size, stored - size);
    }
}

struct results *snapshot_store_diff(struct session *session, const char *name,
                                    struct emu_error *err)
{
    g_autoptr(game_t) game = session_game(session, err);
    g_autoptr(snapshot_t) snapshot = open_for(session, game, name, err);
    g_autoptr(GArray) areas = snapshot ? locate(snapshot, game, err) : NULL;
    g_autofree uint8_t *now = areas ? capture_allocate(capture_size(snapshot->areas), err) : NULL;
    if (!now || !capture_read(game, areas, false, now, err))
        return NULL;
    fill_in(snapshot, areas, now);
    return diff_new(emu_loop(session->emu), snapshot, g_steal_pointer(&now), err);
}

/* The snapshot's bytes for the cut `areas`, one after the other. */
static uint8_t *cut_data(const struct snapshot *snapshot, const GArray *areas,
                         struct emu_error *err)
{
    uint8_t *data = capture_allocate(capture_size(areas), err);
    size_t from = 0;
    size_t to = 0;
    for (unsigned i = 0; data && i < areas->len; i++) {
        size_t size = g_array_index(areas, struct area, i).size;
        memcpy(data + to, snapshot->data + from, size);
        from += g_array_index(snapshot->areas, struct area, i).size;
        to += size;
    }
    return data;
}

bool snapshot_store_restore(struct session *session, const char *name, struct emu_error *err)
{
    g_autoptr(game_t) game = session_game(session, err);
    g_autoptr(snapshot_t) snapshot = open_for(session, game, name, err);
    g_autoptr(GArray) areas = snapshot ? locate(snapshot, game, err) : NULL;
    if (!areas)
        return false;
    if (capture_size(areas) == capture_size(snapshot->areas))
        return capture_write(game, areas, snapshot->data, err);
    g_autofree uint8_t *data = cut_data(snapshot, areas, err);
    return data && capture_write(game, areas, data, err);
}

char *snapshot_store_skipped(struct session *session, const char *name)
{
    g_autoptr(game_t) game = session_game(session, NULL);
    g_autoptr(snapshot_t) snapshot = open_for(session, game, name, NULL);
    g_autoptr(GString) places = g_string_new(NULL);
    for (unsigned i = 0; snapshot && i < snapshot->areas->len; i++) {
        const struct area *area = &g_array_index(snapshot->areas, struct area, i);
        size_t size = true_size(snapshot, game->map, area);
        if (size == area->size)
            continue;
        g_string_append_printf(places, "%s%s", places->len > 0 ? ", " : "", area->base);
        if (size > 0)
            g_string_append_printf(places, ":0x%zx..0x%zx", size, area->size - 1);
    }
    if (places->len == 0)
        return NULL;
    return g_strdup_printf("skipped %s: the snapshot's bytes there are not of memory that this "
                           "game has under that name",
                           places->str);
}
