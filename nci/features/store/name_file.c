#include "features/store/name_file.h"

#include "base/file.h"
#include "model/value.h"

#include <string.h>

#define VERSION 1
/* Without it, a file cut at the end of a line would pass for whole. */
#define LAST_LINE "end"

static bool parse_row(struct table *table, char *row)
{
    struct value parsed;
    char *value = strchr(row, '\t');
    if (!value)
        return false;
    *value++ = '\0';
    g_ptr_array_add(table->names, row);
    return value_check_name(row, NULL) && value_parse(value, &parsed, NULL) &&
           g_hash_table_insert(table->values, row, value);
}

static bool parse(struct table *table, const char *path, const char *format, struct emu_error *err)
{
    const char *body = store_check_header(table->text, format, VERSION, path, err);
    if (!body)
        return false;
    if (strlen(table->text->str) != table->text->len)
        return store_damaged(path, "it holds a NUL byte", err);

    char *rest = table->text->str + (body - table->text->str);
    for (unsigned line = 2; rest; line++) {
        char *row = g_strchomp(strsep(&rest, "\n"));
        if (strcmp(row, LAST_LINE) == 0 && (!rest || !*g_strchug(rest)))
            return true;
        if (*row == '#')
            g_ptr_array_add(table->remarks, row);
        if (*row && *row != '#' && !parse_row(table, row)) {
            g_autofree char *how =
                g_strdup_printf("line %u is not a new NAME, a tab and a VALUE", line);
            return store_damaged(path, how, err);
        }
    }
    return store_damaged(path, "its last line, \"" LAST_LINE "\", is missing", err);
}

struct table *table_load(const char *path, const char *format, struct emu_error *err)
{
    g_autoptr(table_t) table = g_new0(struct table, 1);
    table->names = g_ptr_array_new();
    table->remarks = g_ptr_array_new();
    table->values = g_hash_table_new(g_str_hash, g_str_equal);
    table->stamp = store_stamp_of(path);

    struct emu_error failure;
    table->text = file_read(path, TABLE_FILE_LIMIT, &failure);
    bool ok = table->text ? parse(table, path, format, err)
                          : failure.code == EMU_NOT_FOUND ||
                                emu_fail(err, failure.code, "%s", failure.text);
    return ok ? g_steal_pointer(&table) : NULL;
}

void table_free(struct table *table)
{
    if (table->text)
        g_string_free(table->text, TRUE);
    g_ptr_array_unref(table->names);
    g_ptr_array_unref(table->remarks);
    g_hash_table_unref(table->values);
    g_free(table);
}

GString *table_begin(const char *format)
{
    GString *text = g_string_new(NULL);
    g_string_printf(text, "emufs-%s %d\n", format, VERSION);
    return text;
}

void table_add(GString *text, const char *name, const char *value)
{
    g_string_append(text, name);
    g_string_append_c(text, '\t');
    g_string_append(text, value);
    g_string_append_c(text, '\n');
}

bool table_store(GString *text, const char *path, struct emu_error *err)
{
    g_string_append(text, LAST_LINE "\n");
    if (text->len > TABLE_FILE_LIMIT)
        return emu_fail(err, EMU_TOO_BIG, "the names would take more than %zu bytes",
                        TABLE_FILE_LIMIT);
    return file_write(path, text->str, text->len, err);
}
