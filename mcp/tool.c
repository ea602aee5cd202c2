#include "tool.h"

#include <inttypes.h>

int64_t arg_integer(const cJSON *object, const char *name)
{
    const cJSON *value = json_get(object, name);
    return json_is_integer(value) ? (int64_t)value->valuedouble : 0;
}

bool arg_boolean(const cJSON *object, const char *name)
{
    return cJSON_IsTrue(json_get(object, name));
}

const char *arg_string(const cJSON *object, const char *name)
{
    return json_string(object, name);
}

char *arg_text(const cJSON *value)
{
    if (cJSON_IsString(value))
        return g_strdup(value->valuestring);
    if (json_is_integer(value))
        return g_strdup_printf("%" PRId64, (int64_t)value->valuedouble);
    return json_print(value);
}

GByteArray *arg_bytes(const cJSON *object, const char *name)
{
    GByteArray *bytes = g_byte_array_new();
    const cJSON *array = json_get(object, name);
    const cJSON *item = NULL;
    cJSON_ArrayForEach (item, array)
        g_byte_array_append(bytes, &(uint8_t){(uint8_t)item->valuedouble}, 1);
    return bytes;
}

bool call_page_has(const struct call *call, int64_t index)
{
    int64_t offset = arg_integer(call->args, "offset");
    return index >= offset && index - offset < arg_integer(call->args, "limit");
}

static bool listed(const char *const *names, const char *name)
{
    return names && g_strv_contains(names, name);
}

bool call_action(struct call *call, const struct action *actions)
{
    const struct action *action = actions;
    while (action->name && !g_str_equal(action->name, arg_string(call->args, "action")))
        action++;
    g_assert(action->name);

    for (const struct arg *arg = call->tool->args; arg->name; arg++) {
        bool given = json_get(call->args, arg->name);
        bool needed = g_str_equal(arg->name, "action") || listed(action->needs, arg->name);
        if (needed && !given)
            return emu_fail(&call->err, EMU_INVALID, "%s needs `%s`", action->name, arg->name);
        if (given && !needed && !arg->fallback && !listed(action->takes, arg->name))
            return emu_fail(&call->err, EMU_INVALID, "%s takes no `%s`", action->name, arg->name);
    }
    return action->run(call);
}

bool call_blame(struct call *call, const char *name)
{
    enum emu_code code = call->err.code;
    return (code == EMU_INVALID || code == EMU_RANGE || code == EMU_NOT_FOUND ||
            code == EMU_TOO_BIG || code == EMU_UNMAPPED || code == EMU_PAST_END) &&
           emu_fail(&call->err, code, "`%s`: %s", name, call->err.text);
}

bool call_say(struct call *call, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_string_append_vprintf(call->text, format, args);
    va_end(args);
    return true;
}

bool call_warn(struct call *call, const char *warning)
{
    return !warning || call_say(call, ". Warning: %s", warning);
}

cJSON *call_data(struct call *call)
{
    if (!call->data)
        call->data = cJSON_CreateObject();
    return call->data;
}

void call_add_image(struct call *call, GBytes *png)
{
    g_autofree char *data = g_base64_encode(g_bytes_get_data(png, NULL), g_bytes_get_size(png));
    cJSON *block = json_append_object(call->blocks);
    cJSON_AddStringToObject(block, "type", "image");
    cJSON_AddStringToObject(block, "mimeType", "image/png");
    cJSON_AddStringToObject(block, "data", data);
}

void hex_append(GString *out, const uint8_t *bytes, size_t length)
{
    static const char digits[] = "0123456789ABCDEF";
    for (size_t i = 0; i < length; i++) {
        if (i > 0)
            g_string_append_c(out, ' ');
        g_string_append_c(out, digits[bytes[i] >> 4]);
        g_string_append_c(out, digits[bytes[i] & 0xF]);
    }
}

bool call_read(struct call *call, int space, uint64_t address, uint8_t *bytes, size_t *length)
{
    if (!emu_read(call->emu, space, address, bytes, *length, length, &call->err))
        return false;
    const struct emu_span end = {.space = space, .address = address, .stop = EMU_PAST_END};
    return *length > 0 || emu_span_error(&end, &call->err);
}

bool call_write(struct call *call, int space, uint64_t address, const GByteArray *bytes)
{
    if (bytes->len > EMU_SPACE_LIMIT - address)
        return emu_fail(&call->err, EMU_RANGE,
                        "%u bytes at `address` 0x%" PRIX64 " go past 32-bit addresses", bytes->len,
                        address);
    struct emu_span span = {
        .space = space, .address = address, .length = bytes->len, .data = bytes->data};
    if (!emu_write(call->emu, &span, &call->err))
        return false;
    if (span.done == span.length)
        return true;
    if (span.stop == EMU_NO_GAME)
        return emu_fail(&call->err, span.stop,
                        "only the first %zu of %u bytes were written: the game changed meanwhile",
                        span.done, bytes->len);
    return emu_fail(&call->err, EMU_UNMAPPED,
                    "only the first %zu of %u bytes were written: 0x%" PRIX64
                    " is not writable memory",
                    span.done, bytes->len, address + span.done);
}
