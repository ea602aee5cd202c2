#include "base/json.h"

#include <string.h>

#define NUL_ESCAPE "\\u0000"
#define NUL_STAND_IN "\xC0\x80"

/* cJSON recurses without a bound that suits our stacks, and accepts much that is not JSON, so the
 * tokens are checked first. The grammar is left to it. */
struct scan {
    const char *at;
    GString *checked;
    size_t values;
};

static bool skip_digits(const char **at)
{
    size_t count = strspn(*at, "0123456789");
    *at += count;
    return count > 0;
}

static bool skip_number(const char **at)
{
    *at += **at == '-';
    if (**at == '0')
        ++*at;
    else if (!skip_digits(at))
        return false;
    if (**at == '.') {
        ++*at;
        if (!skip_digits(at))
            return false;
    }
    if (**at == 'e' || **at == 'E') {
        *at += (*at)[1] == '+' || (*at)[1] == '-' ? 2 : 1;
        return skip_digits(at);
    }
    return !g_ascii_isdigit(**at);
}

static void take(struct scan *scan, size_t length)
{
    g_string_append_len(scan->checked, scan->at, (gssize)length);
    scan->at += length;
}

static bool take_number(struct scan *scan)
{
    const char *end = scan->at;
    if (!skip_number(&end))
        return false;
    take(scan, (size_t)(end - scan->at));
    return true;
}

static bool take_escape(struct scan *scan)
{
    if (strncmp(scan->at, NUL_ESCAPE, strlen(NUL_ESCAPE)) == 0) {
        g_string_append(scan->checked, NUL_STAND_IN);
        scan->at += strlen(NUL_ESCAPE);
        return true;
    }
    for (int i = 2; scan->at[1] == 'u' && i < 6; i++) {
        if (!g_ascii_isxdigit(scan->at[i]))
            return false;
    }
    if (!scan->at[1])
        return false;
    take(scan, 2);
    return true;
}

static bool take_string(struct scan *scan)
{
    take(scan, 1);
    while (*scan->at != '"') {
        if ((unsigned char)*scan->at < ' ')
            return false;
        if (*scan->at != '\\')
            take(scan, 1);
        else if (!take_escape(scan))
            return false;
    }
    take(scan, 1);
    return true;
}

static bool take_token(struct scan *scan)
{
    char c = *scan->at;
    if (c == '"')
        return take_string(scan);
    if (c == '-' || g_ascii_isdigit(c))
        return take_number(scan);
    if (!g_ascii_islower(c) && !strchr("{}[],: \t\r\n", c))
        return false;
    take(scan, 1);
    return true;
}

static bool fail_near(const char *start, const char *at, struct emu_error *err)
{
    unsigned line = 1;
    for (const char *c = start; c < at; c++)
        line += *c == '\n';
    return emu_fail(err, EMU_INVALID, "not JSON, near byte %td, in line %u", at - start, line);
}

static bool scan_tokens(struct scan *scan, struct emu_error *err)
{
    const char *start = scan->at;
    for (int depth = 0; *scan->at;) {
        bool opens = *scan->at == '{' || *scan->at == '[';
        depth += opens - (*scan->at == '}' || *scan->at == ']');
        scan->values += opens || *scan->at == ',';
        if (depth > JSON_DEPTH_LIMIT)
            return emu_fail(err, EMU_TOO_BIG, "JSON may nest %d deep at most", JSON_DEPTH_LIMIT);
        if (scan->values > JSON_VALUE_LIMIT)
            return emu_fail(err, EMU_TOO_BIG, "JSON may hold %d values at most", JSON_VALUE_LIMIT);
        if (depth < 0 || !take_token(scan))
            return fail_near(start, scan->at, err);
    }
    return true;
}

cJSON *json_parse(const char *text, size_t length, size_t *weight, struct emu_error *err)
{
    if (!g_utf8_validate_len(text, length, NULL)) {
        emu_fail(err, EMU_INVALID, "not JSON: it holds a NUL or is not UTF-8");
        return NULL;
    }
    g_autofree char *ended = g_strndup(text, length);
    g_autoptr(GString) checked = g_string_sized_new(length);
    struct scan scan = {.at = ended, .checked = checked, .values = 1};
    if (!scan_tokens(&scan, err))
        return NULL;

    const char *end = checked->str;
    cJSON *json = cJSON_ParseWithOpts(checked->str, &end, true);
    if (!json)
        fail_near(checked->str, end, err);
    if (weight)
        *weight = length + scan.values * 2 * sizeof(cJSON);
    return json;
}

bool json_has_nul(const char *string)
{
    return strstr(string, NUL_STAND_IN) != NULL;
}

char *json_print(const cJSON *json)
{
    char *printed = cJSON_PrintUnformatted(json);
    if (!printed)
        g_error("out of memory");
    g_autoptr(GString) text = g_string_new(NULL);
    const char *rest = printed;
    for (const char *nul; (nul = strstr(rest, NUL_STAND_IN)); rest = nul + strlen(NUL_STAND_IN))
        g_string_append(g_string_append_len(text, rest, nul - rest), NUL_ESCAPE);
    g_string_append(text, rest);
    cJSON_free(printed);
    return g_utf8_make_valid(text->str, (gssize)text->len);
}

cJSON *json_get(const cJSON *object, const char *key)
{
    return cJSON_IsObject(object) ? cJSON_GetObjectItemCaseSensitive(object, key) : NULL;
}

const char *json_string(const cJSON *object, const char *key)
{
    return cJSON_GetStringValue(json_get(object, key));
}

bool json_is_integer(const cJSON *json)
{
    return cJSON_IsNumber(json) && ABS(json->valuedouble) <= (double)JSON_EXACT_MAX &&
           (double)(int64_t)json->valuedouble == json->valuedouble;
}

cJSON *json_append_object(cJSON *array)
{
    cJSON *object = cJSON_CreateObject();
    cJSON_AddItemToArray(array, object);
    return object;
}
