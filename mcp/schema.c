#include "schema.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

static const struct {
    const char *json;  /* the schema's "type" */
    const char *words; /* the same in a message */
    const char *min_key, *max_key, *unit;
} types[] = {
    [ARG_INTEGER] = {"\"integer\"", "a whole number", "minimum", "maximum"},
    [ARG_INTEGER_OR_STRING] = {"[\"integer\",\"string\"]", "a whole number or a string", "minimum",
                               "maximum"},
    [ARG_INTEGER_OR_BOOLEAN] = {"[\"integer\",\"boolean\"]", "a whole number, true or false",
                                "minimum", "maximum"},
    [ARG_NUMBER] = {"\"number\"", "a number", "exclusiveMinimum", "maximum"},
    [ARG_NUMBER_OR_STRING] = {"[\"number\",\"string\"]", "a number or a string"},
    [ARG_STRING] = {"\"string\"", "a string", "minLength", "maxLength", "characters"},
    [ARG_BOOLEAN] = {"\"boolean\"", "true or false"},
    [ARG_ARRAY] = {"\"array\"", "an array", "minItems", "maxItems", "items"},
    [ARG_OBJECT] = {"\"object\"", "an object"},
    [ARG_MAP] = {"\"object\"", "an object", "minProperties", "maxProperties", "members"},
    [ARG_DATA] = {"[\"number\",\"string\",\"array\",\"object\"]",
                  "a number or a string, or an array or object of those"},
};

static bool takes_integer(const struct arg *arg)
{
    return arg->type == ARG_INTEGER || arg->type == ARG_INTEGER_OR_STRING ||
           arg->type == ARG_INTEGER_OR_BOOLEAN;
}

/* NOLINTBEGIN(misc-no-recursion): the depth is that of our own tables, or what cJSON parses. */

static cJSON *describe(const struct arg *arg);

static void describe_fields(const struct arg *fields, cJSON *schema)
{
    cJSON *properties = cJSON_AddObjectToObject(schema, "properties");
    cJSON *required = NULL;
    for (const struct arg *field = fields; field && field->name; field++) {
        cJSON_AddItemToObject(properties, field->name, describe(field));
        if (field->required && !required)
            required = cJSON_AddArrayToObject(schema, "required");
        if (field->required)
            cJSON_AddItemToArray(required, cJSON_CreateString(field->name));
    }
    cJSON_AddFalseToObject(schema, "additionalProperties");
}

static cJSON *describe(const struct arg *arg)
{
    cJSON *schema = cJSON_CreateObject();
    cJSON_AddRawToObject(schema, "type", types[arg->type].json);
    if (arg->description)
        cJSON_AddStringToObject(schema, "description", arg->description);
    if (arg->min != 0 || takes_integer(arg) || arg->type == ARG_NUMBER)
        cJSON_AddNumberToObject(schema, types[arg->type].min_key, (double)arg->min);
    if (arg->max != 0)
        cJSON_AddNumberToObject(schema, types[arg->type].max_key, (double)arg->max);
    if (arg->choices)
        cJSON_AddItemToObject(
            schema, "enum",
            cJSON_CreateStringArray(arg->choices, (int)g_strv_length((char **)arg->choices)));
    if (arg->fallback)
        cJSON_AddRawToObject(schema, "default", arg->fallback);
    if (arg->items)
        cJSON_AddItemToObject(schema, arg->type == ARG_MAP ? "additionalProperties" : "items",
                              describe(arg->items));
    if (arg->type == ARG_DATA) /* some clients refuse an array without `items` */
        cJSON_AddObjectToObject(schema, "items");
    if (arg->type == ARG_OBJECT)
        describe_fields(arg->fields, schema);
    return schema;
}

cJSON *schema_describe(const struct arg *fields)
{
    return describe(&(struct arg){.type = ARG_OBJECT, .fields = fields});
}

static bool has_type(const struct arg *arg, const cJSON *value)
{
    /* A number too large to tell is left for the range check, whose message fits better. */
    bool whole = json_is_integer(value) ||
                 (cJSON_IsNumber(value) && ABS(value->valuedouble) > (double)JSON_EXACT_MAX);
    switch (arg->type) {
    case ARG_INTEGER:
        return whole;
    case ARG_INTEGER_OR_STRING:
        return whole || cJSON_IsString(value);
    case ARG_INTEGER_OR_BOOLEAN:
        return whole || cJSON_IsBool(value);
    case ARG_NUMBER:
        return cJSON_IsNumber(value);
    case ARG_NUMBER_OR_STRING:
        return (cJSON_IsNumber(value) && isfinite(value->valuedouble)) || cJSON_IsString(value);
    case ARG_DATA:
        return cJSON_IsArray(value) || cJSON_IsObject(value) ||
               has_type(ITEMS(ARG_NUMBER_OR_STRING), value);
    case ARG_STRING:
        return cJSON_IsString(value);
    case ARG_BOOLEAN:
        return cJSON_IsBool(value);
    case ARG_ARRAY:
        return cJSON_IsArray(value);
    default:
        return cJSON_IsObject(value);
    }
}

static bool refuse(const char *path, const char *wanted, const cJSON *value, struct emu_error *err)
{
    g_autofree char *given = json_print(value);
    bool overflowed = cJSON_IsNumber(value) && !isfinite(value->valuedouble);
    return emu_fail(err, EMU_INVALID, "`%s` must be %s, not %s", path, wanted,
                    overflowed ? "infinity" : given);
}

static bool check_integer(const struct arg *arg, const cJSON *value, const char *path,
                          struct emu_error *err)
{
    int64_t max = arg->max != 0 ? arg->max : JSON_EXACT_MAX;
    if (value->valuedouble >= (double)arg->min && value->valuedouble <= (double)max)
        return true;
    g_autofree char *range = g_strdup_printf("from %" PRId64 " to %" PRId64, arg->min, max);
    return refuse(path, range, value, err);
}

static bool check_number(const struct arg *arg, const cJSON *value, const char *path,
                         struct emu_error *err)
{
    if (value->valuedouble > 0 && value->valuedouble <= (double)arg->max)
        return true;
    g_autofree char *range = g_strdup_printf("above 0 and at most %" PRId64, arg->max);
    return refuse(path, range, value, err);
}

static bool check_count(const struct arg *arg, int64_t count, const char *path,
                        struct emu_error *err)
{
    bool few = count < arg->min;
    if (!types[arg->type].unit || (!few && (arg->max == 0 || count <= arg->max)))
        return true;
    return emu_fail(err, EMU_INVALID, "`%s` has %" PRId64 " %s; the %s is %" PRId64, path, count,
                    types[arg->type].unit, few ? "least" : "most", few ? arg->min : arg->max);
}

static bool check_string(const struct arg *arg, const cJSON *value, const char *path,
                         struct emu_error *err)
{
    if (json_has_nul(value->valuestring))
        return emu_fail(err, EMU_INVALID, "`%s` must not hold a NUL character", path);
    if (arg->choices && !g_strv_contains(arg->choices, value->valuestring)) {
        g_autofree char *choices = g_strjoinv(", ", (char **)arg->choices);
        g_autofree char *wanted = g_strconcat("one of ", choices, NULL);
        return refuse(path, wanted, value, err);
    }
    return check_count(arg, g_utf8_strlen(value->valuestring, -1), path, err);
}

static char *member_path(const char *path, const char *name)
{
    return g_strconcat(path, *path ? "." : "", name, NULL);
}

static const struct arg *find_field(const struct arg *fields, const char *name, const char *path,
                                    struct emu_error *err)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (const struct arg *field = fields; field && field->name; field++) {
        if (strcmp(field->name, name) == 0)
            return field;
        g_string_append(g_string_append(names, names->len > 0 ? ", " : ""), field->name);
    }
    emu_fail(err, EMU_INVALID, "there is no argument `%s`; expected: %s", path,
             names->len > 0 ? names->str : "none");
    return NULL;
}

static bool check(const struct arg *arg, cJSON *value, const char *path, struct emu_error *err);

static const struct arg *item_of(const struct arg *arg)
{
    return arg->type == ARG_DATA ? arg : arg->items;
}

static bool check_members(const struct arg *arg, cJSON *object, const char *path,
                          struct emu_error *err)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    cJSON *member = NULL;
    cJSON_ArrayForEach (member, object) {
        g_autofree char *inner = member_path(path, member->string);
        if (json_has_nul(member->string))
            return emu_fail(err, EMU_INVALID, "the name `%s` holds a NUL character", inner);
        if (!g_hash_table_add(seen, member->string))
            return emu_fail(err, EMU_INVALID, "`%s` is given twice", inner);
        const struct arg *field = arg->type == ARG_OBJECT
                                      ? find_field(arg->fields, member->string, inner, err)
                                      : item_of(arg);
        if (!field || !check(field, member, inner, err))
            return false;
    }
    for (const struct arg *field = arg->fields; field && field->name; field++) {
        if (g_hash_table_contains(seen, field->name))
            continue;
        g_autofree char *inner = member_path(path, field->name);
        if (field->required)
            return emu_fail(err, EMU_INVALID, "`%s` is required", inner);
        if (field->fallback)
            cJSON_AddItemToObject(object, field->name, cJSON_Parse(field->fallback));
    }
    return true;
}

static bool check_items(const struct arg *arg, cJSON *array, const char *path,
                        struct emu_error *err)
{
    size_t index = 0;
    cJSON *item = NULL;
    cJSON_ArrayForEach (item, array) {
        g_autofree char *inner = g_strdup_printf("%s[%zu]", path, index++);
        if (!check(item_of(arg), item, inner, err))
            return false;
    }
    return true;
}

static bool check(const struct arg *arg, cJSON *value, const char *path, struct emu_error *err)
{
    if (!has_type(arg, value))
        return refuse(path, types[arg->type].words, value, err);
    if (cJSON_IsString(value))
        return check_string(arg, value, path, err);
    if (cJSON_IsBool(value))
        return true;
    if (arg->type == ARG_NUMBER)
        return check_number(arg, value, path, err);
    if (takes_integer(arg))
        return check_integer(arg, value, path, err);
    if (!check_count(arg, cJSON_GetArraySize(value), path, err))
        return false;
    if (cJSON_IsArray(value))
        return check_items(arg, value, path, err);
    return !cJSON_IsObject(value) || check_members(arg, value, path, err);
}

/* NOLINTEND(misc-no-recursion) */

bool schema_check(const struct arg *fields, cJSON *object, struct emu_error *err)
{
    return check(&(struct arg){.type = ARG_OBJECT, .fields = fields}, object, "", err);
}
