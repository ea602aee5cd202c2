#include "features/store/recent_imports.h"

#include "base/file.h"
#include "base/text.h"
#include "base/work.h"
#include "features/store/store.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#define FORMAT "imports"
#define VERSION 1
#define LIST_LIMIT ((size_t)64 * 1024)
#define HASH_DIGITS 32

struct listing {
    const char *root, *path;
    const char *key, *name;
};

static char *label_path(const char *root, const char *key, const char *name)
{
    return g_build_filename(root, "games", key, "labels", name, NULL);
}

static char *row_for(const char *root, const char *key, const char *name)
{
    g_autofree char *path = label_path(root, key, name);
    struct store_stamp stamp = store_stamp_of(path);
    return g_strdup_printf("%s\t%s\t%" PRIx64 "-%" PRIx64 "-%" PRIx64, key, name, stamp.inode,
                           stamp.size, (uint64_t)stamp.changed);
}

/* The path of the row's file, to be freed; NULL if that has changed or gone since. */
static char *file_of(const char *root, const char *row)
{
    g_auto(GStrv) fields = g_strsplit(row, "\t", 3);
    if (g_strv_length(fields) != 3 || strchr(row, '/') || *row == '.')
        return NULL;
    g_autofree char *now = row_for(root, fields[0], fields[1]);
    return g_str_equal(now, row) ? label_path(root, fields[0], fields[1]) : NULL;
}

static bool add_job(void *data, struct emu_error *err)
{
    const struct listing *listing = data;
    g_autoptr(GString) old = file_read(listing->path, LIST_LIMIT, NULL);
    const char *body = old ? store_check_header(old, FORMAT, VERSION, listing->path, NULL) : NULL;
    g_auto(GStrv) rows = text_words(body ? body : "", "\n");
    g_autofree char *newest = row_for(listing->root, listing->key, listing->name);
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "emufs-" FORMAT " %d\n%s\n", VERSION, newest);
    unsigned kept = 1;
    for (char **row = rows; *row; row++) {
        g_autofree char *file = g_str_equal(*row, newest) ? NULL : file_of(listing->root, *row);
        if (file && kept++ < RECENT_IMPORTS_LIMIT)
            g_string_append_printf(text, "%s\n", *row);
        else if (file)
            unlink(file);
    }
    return file_write_unsynced(listing->path, text->str, text->len, err);
}

bool recent_imports_add(struct session *session, const struct game *game, const char *name,
                        struct emu_error *err)
{
    g_autofree char *key = store_key(game, err);
    if (!key)
        return false;
    g_autofree char *root = file_state_folder();
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, game->status.game, -1);
    g_autofree char *path = g_strdup_printf("%s/" FORMAT "/%.*s", root, HASH_DIGITS, hash);
    return work_run(emu_loop(session->emu), add_job, &(struct listing){root, path, key, name}, err);
}
