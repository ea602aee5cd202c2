#include "features/store/stored_labels.h"

#include "base/file.h"

#include <string.h>
#include <unistd.h>

#define FORMAT "labels"
#define NAME_LIMIT 255
#define TYPE_MARK "#type " /* then the name, and the text with a tab before each line */
#define REPORT_MARK "#report "
#define SOURCE_MARK "#source "
#define DECODED_AT_ONCE 16384

/* The files last read, each good for as long as it is unchanged. */
struct stored_labels {
    GPtrArray *all;           /* replaced, never changed */
    struct task_lock loading; /* or each of a crowd would load its own copy */
};

static void stored_free(void *data)
{
    struct stored_label_file *stored = data;
    g_free(stored->name);
    name_file_unref(stored->file);
    g_free(stored);
}

struct stored_labels *stored_labels_new(void)
{
    struct stored_labels *labels = g_new0(struct stored_labels, 1);
    labels->all = g_ptr_array_new();
    return labels;
}

void stored_labels_free(struct stored_labels *labels)
{
    g_ptr_array_unref(labels->all);
    g_free(labels);
}

static struct name_file *load_one(struct session *session, const char *path, bool may_wait,
                                  struct emu_error *err)
{
    const GPtrArray *all = session->labels->all;
    for (unsigned i = 0; i < all->len; i++) {
        const struct stored_label_file *known = all->pdata[i];
        if (name_file_is_current(known->file, path))
            return name_file_ref(known->file);
    }
    if (may_wait)
        return name_file_load_on_worker(emu_loop(session->emu), path, FORMAT, err);
    return name_file_load(path, FORMAT, err);
}

static GPtrArray *load_all(struct session *session, const struct game *game, bool may_wait,
                           struct emu_error *err)
{
    g_autofree char *folder = store_path(game, FORMAT, err);
    if (!folder)
        return NULL;
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    GPtrArray *all = g_ptr_array_new_with_free_func(stored_free);
    bool ok = true;
    store_list(folder, names);
    for (unsigned i = 0; i < names->len; i++) {
        g_autofree char *path = g_build_filename(folder, names->pdata[i], NULL);
        struct name_file *file = load_one(session, path, may_wait, ok ? err : NULL);
        ok &= file != NULL;
        if (!file)
            continue;
        struct stored_label_file *stored = g_new(struct stored_label_file, 1);
        *stored = (struct stored_label_file){g_strdup(names->pdata[i]), file};
        g_ptr_array_add(all, stored);
    }
    g_ptr_array_unref(session->labels->all);
    session->labels->all = all;
    return ok ? g_ptr_array_ref(all) : NULL;
}

GPtrArray *stored_labels_load(struct session *session, const struct game *game,
                              struct emu_error *err)
{
    if (!task_lock(emu_loop(session->emu), &session->labels->loading, err))
        return NULL;
    GPtrArray *all = load_all(session, game, true, err);
    task_unlock(&session->labels->loading);
    return all;
}

GPtrArray *stored_labels_load_now(struct session *session, const struct game *game,
                                  struct emu_error *err)
{
    return load_all(session, game, false, err);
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

char *stored_labels_path(const struct game *game, const char *name, struct emu_error *err)
{
    g_autofree char *folder =
        stored_labels_check_name(name, err) ? store_path(game, FORMAT, err) : NULL;
    return folder ? g_build_filename(folder, name, NULL) : NULL;
}

GString *stored_labels_begin(void)
{
    return name_file_begin(FORMAT);
}

void stored_labels_add_type(GString *rows, const char *name, const char *definition)
{
    g_autofree char *lines = g_strdelimit(g_strchomp(g_strdup(definition)), "\n", '\t');
    g_string_append_printf(rows, TYPE_MARK "%s\t%s\n", name, lines);
}

bool stored_labels_store(const char *path, GString *rows, const char *report, const GString *source,
                         struct emu_error *err)
{
    g_autofree char *encoded = g_base64_encode((const uint8_t *)source->str, source->len);
    g_auto(GStrv) lines = g_strsplit(report, "\n", -1);
    for (char **line = lines; *line && **line; line++)
        g_string_append_printf(rows, REPORT_MARK "%s\n", *line);
    g_string_append_c(g_string_append(g_string_append(rows, SOURCE_MARK), encoded), '\n');
    return name_file_store(rows, path, err);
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
    g_autofree char *path = game ? stored_labels_path(game, name, NULL) : NULL;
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
    return path && file_remove(emu_loop(session->emu), path, err);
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

static char *type_text(const char *row)
{
    const char *lines = strchrnul(row, '\t');
    return g_strdelimit(g_strconcat(lines + (*lines != '\0'), "\n", NULL), "\t", '\n');
}

GBytes *stored_labels_type(const GPtrArray *all, const char *name)
{
    g_autofree char *mark = g_strconcat(TYPE_MARK, name, "\t", NULL);
    for (unsigned i = 0; i < all->len; i++) {
        const char *lines = next_remark(all->pdata[i], mark, &(unsigned){0});
        if (lines) {
            char *text = type_text(lines - 1);
            return g_bytes_new_take(text, strlen(text));
        }
    }
    return NULL;
}

void stored_labels_type_names(const GPtrArray *all, GPtrArray *names)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (unsigned i = 0; i < all->len; i++) {
        unsigned index = 0;
        for (const char *row; (row = next_remark(all->pdata[i], TYPE_MARK, &index));) {
            size_t length = strcspn(row, "\t");
            if (g_hash_table_add(seen, g_strndup(row, length)))
                g_ptr_array_add(names, g_strndup(row, length));
        }
    }
}

void stored_labels_collect_types(const struct stored_label_file *stored, GHashTable *types)
{
    unsigned index = 0;
    for (const char *row; (row = next_remark(stored, TYPE_MARK, &index));)
        g_hash_table_insert(types, g_strndup(row, strcspn(row, "\t")), type_text(row));
}

static bool decode(struct loop *loop, const char *encoded, GString *out, struct emu_error *err)
{
    int state = 0;
    unsigned saved = 0;
    while (*encoded) {
        uint8_t bytes[DECODED_AT_ONCE];
        size_t taken = strnlen(encoded, sizeof bytes);
        size_t length = g_base64_decode_step(encoded, taken, bytes, &state, &saved);
        g_string_append_len(out, (const char *)bytes, (gssize)length);
        encoded += taken;
        if (!task_yield(loop, err))
            return false;
    }
    return true;
}

bool stored_labels_source(struct session *session, const char *name, GString *out,
                          struct emu_error *err)
{
    g_autoptr(game_t) game = session_game(session, err);
    g_autoptr(GPtrArray) all = game ? stored_labels_load(session, game, err) : NULL;
    for (unsigned i = 0; all && i < all->len; i++) {
        const struct stored_label_file *stored = all->pdata[i];
        if (strcmp(stored->name, name) != 0)
            continue;
        const char *encoded = next_remark(stored, SOURCE_MARK, &(unsigned){0});
        if (!encoded)
            return store_damaged(name, "it lacks the file that it was made from", err);
        return decode(emu_loop(session->emu), encoded, out, err);
    }
    return all && fail_missing(name, err);
}

bool stored_labels_report(struct session *session, GString *out, struct emu_error *err)
{
    g_autoptr(game_t) game = session_game(session, err);
    g_autoptr(GPtrArray) all = game ? stored_labels_load(session, game, err) : NULL;
    for (unsigned i = 0; all && i < all->len; i++) {
        unsigned index = 0;
        for (const char *line; (line = next_remark(all->pdata[i], REPORT_MARK, &index));)
            g_string_append_printf(out, "%s\n", line);
    }
    return all != NULL;
}
