#include "features/store/stored_labels.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#define FORMAT "labels"
#define NAME_LIMIT 255
#define REPORT_MARK "#report "
#define SOURCE_MARK "#source "

/* The files last read, each good for as long as it is unchanged. */
struct stored_labels {
    char *folder;
    GPtrArray *all;
};

static void stored_free(void *data)
{
    struct stored_label_file *stored = data;
    g_free(stored->name);
    name_file_free(stored->file);
    g_free(stored);
}

struct stored_labels *stored_labels_new(void)
{
    struct stored_labels *labels = g_new0(struct stored_labels, 1);
    labels->all = g_ptr_array_new_with_free_func(stored_free);
    return labels;
}

void stored_labels_free(struct stored_labels *labels)
{
    g_free(labels->folder);
    g_ptr_array_unref(labels->all);
    g_free(labels);
}

static struct stored_label_file *load_one(struct stored_labels *labels, const char *name,
                                          struct emu_error *err)
{
    g_autofree char *path = g_build_filename(labels->folder, name, NULL);
    for (unsigned i = 0; i < labels->all->len; i++) {
        const struct stored_label_file *known = labels->all->pdata[i];
        if (strcmp(known->name, name) == 0 &&
            store_stamp_equal(known->file->stamp, store_stamp_of(path)))
            return g_ptr_array_steal_index(labels->all, i);
    }
    struct name_file *file = name_file_load(path, FORMAT, err);
    if (!file)
        return NULL;
    struct stored_label_file *stored = g_new(struct stored_label_file, 1);
    *stored = (struct stored_label_file){g_strdup(name), file};
    return stored;
}

const GPtrArray *stored_labels_load(struct session *session, const struct game *game,
                                    struct emu_error *err)
{
    struct stored_labels *labels = session->labels;
    char *folder = store_path(game, FORMAT, err);
    if (!folder)
        return NULL;
    if (g_strcmp0(folder, labels->folder) != 0)
        g_ptr_array_set_size(labels->all, 0);
    g_free(labels->folder);
    labels->folder = folder;

    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    GPtrArray *all = g_ptr_array_new_with_free_func(stored_free);
    bool ok = true;
    store_list(folder, names);
    for (unsigned i = 0; i < names->len; i++) {
        struct stored_label_file *stored = load_one(labels, names->pdata[i], ok ? err : NULL);
        if (stored)
            g_ptr_array_add(all, stored);
        ok &= stored != NULL;
    }
    g_ptr_array_unref(labels->all);
    labels->all = all;
    return ok ? all : NULL;
}

const struct stored_label_file *stored_labels_holder(const GPtrArray *all, const char *variable)
{
    for (unsigned i = 0; i < all->len; i++) {
        const struct stored_label_file *stored = all->pdata[i];
        if (g_hash_table_contains(stored->file->values, variable))
            return stored;
    }
    return NULL;
}

bool stored_labels_check_name(const char *name, struct emu_error *err)
{
    bool ok = *name && *name != '.' && strlen(name) <= NAME_LIMIT && strcmp(name, "report") != 0;
    for (const char *c = name; ok && *c; c++)
        ok = *c != '/' && !g_ascii_iscntrl(*c);
    return ok || emu_fail(err, EMU_INVALID,
                          "a label file cannot be called \"%s\": use up to %d bytes, no slash or "
                          "control character, no dot at the start, and not \"report\"",
                          name, NAME_LIMIT);
}

static char *path_of(const struct game *game, const char *name, struct emu_error *err)
{
    g_autofree char *folder =
        stored_labels_check_name(name, err) ? store_path(game, FORMAT, err) : NULL;
    return folder ? g_build_filename(folder, name, NULL) : NULL;
}

GString *stored_labels_begin(void)
{
    return name_file_begin(FORMAT);
}

bool stored_labels_store(const struct game *game, const char *name, GString *rows,
                         const char *report, const GString *source, struct emu_error *err)
{
    g_autofree char *path = path_of(game, name, err);
    g_autofree char *encoded = g_base64_encode((const uint8_t *)source->str, source->len);
    g_auto(GStrv) lines = g_strsplit(report, "\n", -1);
    for (char **line = lines; *line && **line; line++)
        g_string_append_printf(rows, REPORT_MARK "%s\n", *line);
    g_string_append_c(g_string_append(g_string_append(rows, SOURCE_MARK), encoded), '\n');
    return path && name_file_store(rows, path, err);
}

bool stored_labels_list(struct session *session, GPtrArray *names, struct emu_error *err)
{
    g_autoptr(game_t) game = session_game(session, err);
    g_autofree char *folder = game ? store_path(game, FORMAT, err) : NULL;
    if (folder)
        store_list(folder, names);
    return folder != NULL;
}

static bool fail_missing(const char *name, struct emu_error *err)
{
    return emu_fail(err, EMU_NOT_FOUND, "this game has no label file \"%s\"", name);
}

static char *find(struct session *session, const char *name, struct emu_error *err)
{
    g_autoptr(game_t) game = session_game(session, err);
    g_autofree char *path = game ? path_of(game, name, NULL) : NULL;
    if (path && access(path, F_OK) == 0)
        return g_steal_pointer(&path);
    if (game)
        fail_missing(name, err);
    return NULL;
}

bool stored_labels_exists(struct session *session, const char *name, struct emu_error *err)
{
    g_autofree char *path = find(session, name, err);
    return path != NULL;
}

bool stored_labels_remove(struct session *session, const char *name, struct emu_error *err)
{
    g_autofree char *path = find(session, name, err);
    return path && (unlink(path) == 0 || emu_fail_errno(err, errno, "cannot remove %s", path));
}

/* What follows `mark` in the stored's next such remark from `*index` on, or NULL. */
static const char *next_remark(const struct stored_label_file *stored, const char *mark,
                               unsigned *index)
{
    for (const GPtrArray *remarks = stored->file->remarks; *index < remarks->len;) {
        const char *remark = remarks->pdata[(*index)++];
        if (strncmp(remark, mark, strlen(mark)) == 0)
            return remark + strlen(mark);
    }
    return NULL;
}

bool stored_labels_source(struct session *session, const char *name, GString *out,
                          struct emu_error *err)
{
    g_autoptr(game_t) game = session_game(session, err);
    const GPtrArray *all = game ? stored_labels_load(session, game, err) : NULL;
    for (unsigned i = 0; all && i < all->len; i++) {
        const struct stored_label_file *stored = all->pdata[i];
        if (strcmp(stored->name, name) != 0)
            continue;
        const char *encoded = next_remark(stored, SOURCE_MARK, &(unsigned){0});
        if (!encoded)
            return store_damaged(name, "it lacks the file that it was made from", err);
        size_t length = 0;
        g_autofree uint8_t *bytes = g_base64_decode(encoded, &length);
        g_string_append_len(out, (const char *)bytes, (gssize)length);
        return true;
    }
    return all && fail_missing(name, err);
}

bool stored_labels_report(struct session *session, GString *out, struct emu_error *err)
{
    g_autoptr(game_t) game = session_game(session, err);
    const GPtrArray *all = game ? stored_labels_load(session, game, err) : NULL;
    for (unsigned i = 0; all && i < all->len; i++) {
        unsigned index = 0;
        for (const char *line; (line = next_remark(all->pdata[i], REPORT_MARK, &index));)
            g_string_append_printf(out, "%s\n", line);
    }
    return all != NULL;
}
