#include "features/store/game_key.h"

#include "base/file.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

#define READABLE_NAME 64
#define HASH_DIGITS 16
#define RECORD_LIMIT 4096

static char *path_of(const char *kind, const char *key)
{
    g_autofree char *root = file_state_folder();
    return g_build_filename(root, kind, key, NULL);
}

/* The name is there for people; the hash keeps apart the games that it would confuse. */
static char *key_with(const struct game *game, const char *checksum)
{
    g_autofree char *identity = g_strconcat(game->status.game, "\n", checksum, NULL);
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, identity, -1);
    g_autofree char *name = g_strndup(game->status.game, READABLE_NAME);
    g_strcanon(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS, '_');
    return g_strdup_printf("%s-%.*s", name, HASH_DIGITS, hash);
}

static const char *console_of(const struct game *game)
{
    return game->map->console ? game->map->console->id : game->status.system;
}

static char *record_for(const struct game *game)
{
    g_autofree char *name = g_uri_escape_string(game->status.game, " ()[],", TRUE);
    return g_strdup_printf("emufs-console 1\nconsole %s\ngame %s\nchecksum %s\n", console_of(game),
                           name, game->status.hash[0] ? "hash" : "crc32");
}

/* The last key that this process has recorded. */
static char recorded[READABLE_NAME + HASH_DIGITS + 2];

void game_key_record(const struct game *game, const char *key)
{
    g_autofree char *folder = path_of("games", key);
    g_autofree char *path = path_of("consoles", key);
    g_autofree char *record = record_for(game);
    if (!g_file_test(folder, G_FILE_TEST_IS_DIR))
        return;
    g_autoptr(GString) old = file_read(path, RECORD_LIMIT, NULL);
    if (!old || !g_str_equal(old->str, record))
        file_write_unsynced(path, record, strlen(record), NULL);
    /* The kernel's own stamp is too coarse to order two builds that are loaded in quick turn. */
    struct timespec times[2] = {{.tv_nsec = UTIME_OMIT}};
    clock_gettime(CLOCK_REALTIME, &times[1]);
    utimensat(AT_FDCWD, path, times, 0);
    g_strlcpy(recorded, key, sizeof recorded);
}

/* The folders whose keys begin as this game's. */
struct namesakes {
    char *latest; /* of those that are recorded as this game's */
    int64_t latest_time;
    GPtrArray *unrecorded;
};

static void consider(struct namesakes *found, const char *key, const char *wanted)
{
    g_autofree char *path = path_of("consoles", key);
    g_autoptr(GString) record = file_read(path, RECORD_LIMIT, NULL);
    struct stat info;
    if (!record || record->len == 0) {
        g_ptr_array_add(found->unrecorded, g_strdup(key));
        return;
    }
    if (!g_str_equal(record->str, wanted) || stat(path, &info) != 0)
        return;
    int64_t time = info.st_mtim.tv_sec * SECONDS + info.st_mtim.tv_nsec / 1000;
    if (found->latest && time <= found->latest_time)
        return;
    g_free(found->latest);
    found->latest = g_strdup(key);
    found->latest_time = time;
}

/* `unrecorded` gets the keys that have no record. */
static char *latest_namesake(const struct game *game, GPtrArray *unrecorded)
{
    g_autofree char *by_name = key_with(game, "");
    g_autofree char *wanted = record_for(game);
    g_autofree char *games = path_of("games", NULL);
    struct namesakes found = {.unrecorded = unrecorded};
    g_autoptr(GDir) dir = g_dir_open(games, 0, NULL);
    for (const char *key; dir && (key = g_dir_read_name(dir));) {
        if (strlen(key) == strlen(by_name) && strncmp(key, by_name, strlen(key) - HASH_DIGITS) == 0)
            consider(&found, key, wanted);
    }
    return found.latest;
}

char *game_key_of_last_build(const struct game *game)
{
    g_autoptr(GPtrArray) unrecorded = g_ptr_array_new_with_free_func(g_free);
    return latest_namesake(game, unrecorded);
}

static char *key_without_checksum(const struct game *game)
{
    g_autofree char *by_name = key_with(game, "");
    g_autoptr(GPtrArray) unrecorded = g_ptr_array_new_with_free_func(g_free);
    char *latest = latest_namesake(game, unrecorded);
    if (latest)
        return latest;
    if (g_ptr_array_find_with_equal_func(unrecorded, by_name, g_str_equal, NULL))
        return g_steal_pointer(&by_name);
    /* Only where the key's first part leaves little doubt about the name. */
    if (unrecorded->len == 1 && g_str_is_ascii(game->status.game) &&
        strlen(game->status.game) <= READABLE_NAME)
        return g_strdup(unrecorded->pdata[0]);
    g_autofree char *by_console = g_strconcat("\n", console_of(game), NULL);
    return key_with(game, by_console);
}

char *game_key(const struct game *game)
{
    g_autofree char *checksum = g_strconcat(game->status.crc32, game->status.hash, NULL);
    char *key = *checksum ? key_with(game, checksum) : key_without_checksum(game);
    if (!g_str_equal(key, recorded))
        game_key_record(game, key);
    return key;
}
