#include "lenient.h"

#include "base/text.h"

#include <string.h>

static cJSON *integer_from(const char *text)
{
    int64_t number = 0;
    if (!text_number(text, "it", -JSON_EXACT_MAX, JSON_EXACT_MAX, &number, NULL))
        return NULL;
    return cJSON_CreateNumber((double)number);
}

static cJSON *boolean_from(const char *text)
{
    if (g_ascii_strcasecmp(text, "true") == 0)
        return cJSON_CreateTrue();
    return g_ascii_strcasecmp(text, "false") == 0 ? cJSON_CreateFalse() : NULL;
}

static cJSON *choice_from(const char *const *choices, const char *text)
{
    for (; choices && *choices; choices++) {
        if (g_ascii_strcasecmp(*choices, text) == 0)
            return cJSON_CreateString(*choices);
    }
    return NULL;
}

/* Some clients quote a whole array or object, as they do a number. */
static cJSON *json_from(const char *text, cJSON_bool (*is_wanted)(const cJSON *))
{
    g_autoptr(cJSON) json = json_parse(text, strlen(text), NULL, NULL);
    return is_wanted(json) ? g_steal_pointer(&json) : NULL;
}

static cJSON *array_from(const struct arg *arg, const char *text)
{
    cJSON *array = json_from(text, cJSON_IsArray);
    if (array)
        return array;
    if (arg->items->type != ARG_INTEGER)
        return cJSON_CreateStringArray(&text, 1);

    /* A number holds no comma or blank, so those can only part several. */
    g_auto(GStrv) words = text_words(text, ", ");
    int count = (int)g_strv_length(words);
    return count > 0 ? cJSON_CreateStringArray((const char *const *)words, count) : NULL;
}

/* NULL if `text` is better left as it is. */
static cJSON *meaning_of(const struct arg *arg, const char *text)
{
    switch (arg->type) {
    case ARG_INTEGER:
        return integer_from(text);
    case ARG_NUMBER:
        return json_from(text, cJSON_IsNumber);
    case ARG_BOOLEAN:
        return boolean_from(text);
    case ARG_INTEGER_OR_BOOLEAN: {
        cJSON *number = integer_from(text);
        return number ? number : boolean_from(text);
    }
    case ARG_STRING:
        return choice_from(arg->choices, text);
    case ARG_ARRAY:
        return array_from(arg, text);
    case ARG_OBJECT:
    case ARG_MAP:
        return json_from(text, cJSON_IsObject);
    default:
        return NULL;
    }
}

static bool means_absent(const struct arg *arg, const cJSON *value)
{
    bool empty_list = arg->type == ARG_ARRAY && cJSON_IsArray(value) && !value->child;
    return cJSON_IsNull(value) || (empty_list && arg->min > 0 && !arg->required);
}

/* NOLINTBEGIN(misc-no-recursion): the depth is that of our own tables. */

static void mend(const struct arg *arg, cJSON *parent, cJSON *value)
{
    cJSON *meant = cJSON_IsString(value) ? meaning_of(arg, value->valuestring) : NULL;
    if (meant) {
        meant->string = g_steal_pointer(&value->string);
        cJSON_ReplaceItemViaPointer(parent, value, meant);
        value = meant;
    }
    if (arg->type == ARG_OBJECT && cJSON_IsObject(value))
        lenient_mend(arg->fields, value);
    if (!arg->items)
        return;
    for (cJSON *item = value->child, *next = NULL; item; item = next) {
        next = item->next;
        mend(arg->items, value, item);
    }
}

void lenient_mend(const struct arg *fields, cJSON *object)
{
    for (const struct arg *field = fields; field && field->name; field++) {
        cJSON *value = json_get(object, field->name);
        if (value && means_absent(field, value))
            cJSON_Delete(cJSON_DetachItemViaPointer(object, value));
        else if (value)
            mend(field, object, value);
    }
}

/* NOLINTEND(misc-no-recursion) */
