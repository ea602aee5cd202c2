#include "features/store/name_file.h"

#include "base/file.h"
#include "base/work.h"
#include "model/value.h"

#include <string.h>

#define VERSION 1
/* Without it, a file cut at the end of a line would pass for whole. */
#define LAST_LINE "end"

static bool parse_row(struct name_file *file, char *row)
{
    struct value parsed;
    char *value = strchr(row, '\t');
    if (!value)
        return false;
    *value++ = '\0';
    g_ptr_array_add(file->names, row);
    return value_check_name(row, NULL) && value_parse(value, &parsed, NULL) &&
           g_hash_table_insert(file->values, row, value);
}

static bool parse(struct name_file *file, const char *path, const char *format,
                  struct emu_error *err)
{
    const char *body = store_check_header(file->text, format, VERSION, path, err);
    if (!body)
        return false;
    if (strlen(file->text->str) != file->text->len)
        return store_damaged(path, "it holds a NUL byte", err);

    char *rest = file->text->str + (body - file->text->str);
    for (unsigned line = 2; rest; line++) {
        char *row = g_strchomp(strsep(&rest, "\n"));
        if (strcmp(row, LAST_LINE) == 0 && (!rest || !*g_strchug(rest)))
            return true;
        if (*row == '#')
            g_ptr_array_add(file->remarks, row);
        if (*row && *row != '#' && !parse_row(file, row)) {
            g_autofree char *how =
                g_strdup_printf("line %u is not a new NAME, a tab and a VALUE", line);
            return store_damaged(path, how, err);
        }
    }
    return store_damaged(path, "its last line, \"" LAST_LINE "\", is missing", err);
}

struct name_file *name_file_load(const char *path, const char *format, struct emu_error *err)
{
    g_autoptr(name_file_t) file = g_rc_box_new0(struct name_file);
    file->path = g_strdup(path);
    file->names = g_ptr_array_new();
    file->remarks = g_ptr_array_new();
    file->values = g_hash_table_new(g_str_hash, g_str_equal);
    file->stamp = store_stamp_of(path);

    struct emu_error failure;
    file->text = file_read(path, NAME_FILE_LIMIT, &failure);
    bool ok = file->text ? parse(file, path, format, err)
                         : failure.code == EMU_NOT_FOUND ||
                               emu_fail(err, failure.code, "%s", failure.text);
    return ok ? g_steal_pointer(&file) : NULL;
}

struct loading {
    const char *path, *format;
    struct name_file *file;
};

static bool load_job(void *data, struct emu_error *err)
{
    struct loading *loading = data;
    loading->file = name_file_load(loading->path, loading->format, err);
    return loading->file != NULL;
}

struct name_file *name_file_load_on_worker(struct loop *loop, const char *path, const char *format,
                                           struct emu_error *err)
{
    struct loading loading = {.path = path, .format = format};
    work_run(loop, load_job, &loading, err);
    return loading.file;
}

bool name_file_is_current(const struct name_file *file, const char *path)
{
    return strcmp(file->path, path) == 0 && store_stamp_equal(file->stamp, store_stamp_of(path));
}

struct name_file *name_file_ref(struct name_file *file)
{
    return g_rc_box_acquire(file);
}

static void name_file_clear(void *data)
{
    struct name_file *file = data;
    if (file->text)
        g_string_free(file->text, TRUE);
    g_ptr_array_unref(file->names);
    g_ptr_array_unref(file->remarks);
    g_hash_table_unref(file->values);
    g_free(file->path);
}

void name_file_unref(struct name_file *file)
{
    g_rc_box_release_full(file, name_file_clear);
}

GString *name_file_begin(const char *format)
{
    GString *text = g_string_new(NULL);
    g_string_printf(text, "emufs-%s %d\n", format, VERSION);
    return text;
}

void name_file_add(GString *text, const char *name, const char *value)
{
    g_string_append(text, name);
    g_string_append_c(text, '\t');
    g_string_append(text, value);
    g_string_append_c(text, '\n');
}

bool name_file_store(GString *text, const char *path, struct emu_error *err)
{
    g_string_append(text, LAST_LINE "\n");
    if (text->len > NAME_FILE_LIMIT)
        return emu_fail(err, EMU_TOO_BIG, "the names would take more than %zu bytes",
                        NAME_FILE_LIMIT);
    return file_write(path, text->str, text->len, err);
}
