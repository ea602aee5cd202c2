#include "tools/trace_table.h"

#include "tools/tools.h"

/* A value that changes on every frame must not fill the model's context. */
#define ROWS_LIMIT 200
#define TEXT_LIMIT ((size_t)32 * 1024)

bool trace_table_init(struct trace_table *table, const cJSON *list, struct emu_error *err)
{
    *table = (struct trace_table){0};
    if (!list)
        return true;
    table->values = value_list_new();
    table->text = g_string_new(NULL);
    const cJSON *item = NULL;
    cJSON_ArrayForEach (item, list) {
        if (!value_list_add(table->values, item->valuestring, err))
            return false;
    }
    return true;
}

void trace_table_clear(struct trace_table *table)
{
    g_clear_pointer(&table->values, g_array_unref);
    g_clear_pointer(&table->last, g_free);
    if (table->text)
        g_string_free(g_steal_pointer(&table->text), TRUE);
}

static cJSON *cell_of(const struct binding *binding)
{
    if (!binding || binding->state != BINDING_SETTLED)
        return cJSON_CreateNull();
    return tool_value_json(&binding->value.type, binding->bytes);
}

void trace_table_add(struct trace_table *table, uint32_t frame, struct binding *const *values)
{
    g_autoptr(cJSON) row = cJSON_CreateArray();
    cJSON_AddItemToArray(row, cJSON_CreateNumber(frame));
    for (unsigned i = 0; i < table->values->len; i++)
        cJSON_AddItemToArray(row, cell_of(values[i]));
    g_autofree char *text = json_print(row);

    table->rows++;
    if (table->rows < ROWS_LIMIT && table->text->len < TEXT_LIMIT) {
        g_string_append_printf(table->text, ",%s", text);
        return;
    }
    table->left_out += table->last != NULL;
    g_free(table->last);
    table->last = g_steal_pointer(&text);
}

void trace_table_report(const struct trace_table *table, cJSON *data)
{
    if (!table->values)
        return;
    g_autoptr(cJSON) headings = cJSON_CreateArray();
    cJSON_AddItemToArray(headings, cJSON_CreateString("frame"));
    for (unsigned i = 0; i < table->values->len; i++)
        cJSON_AddItemToArray(headings, cJSON_CreateString(value_list_at(table->values, i)->text));
    g_autofree char *first = json_print(headings);
    g_autofree char *whole =
        g_strdup_printf("[%s%s%s%s]", first, table->text->str, table->last ? "," : "",
                        table->last ? table->last : "");
    cJSON_AddRawToObject(data, "trace", whole);
    if (table->left_out > 0)
        cJSON_AddNumberToObject(data, "rows_left_out_before_the_last", (double)table->left_out);
}
