#include "model/type.h"

#include "base/text.h"

#include <float.h>
#include <math.h>
#include <string.h>

static const char *const prefixes[] = {
    [TYPE_UNSIGNED] = "u", [TYPE_SIGNED] = "s", [TYPE_FLOAT] = "f",    [TYPE_BCD] = "bcd",
    [TYPE_BIT] = "bit",    [TYPE_HEX] = "hex",  [TYPE_STRING] = "str",
};
static const char *const suffixes[] = {
    [ORDER_CONSOLE] = "", [ORDER_LITTLE] = "le", [ORDER_BIG] = "be"};

static bool take_count(struct type *type, uint64_t count)
{
    switch (type->kind) {
    case TYPE_BIT:
        type->size = 1;
        type->bit = (unsigned)count;
        return count < 8 && type->order == ORDER_CONSOLE;
    case TYPE_HEX:
    case TYPE_STRING:
        type->size = (unsigned)count;
        return count >= 1 && count <= TYPE_SIZE_LIMIT && type->order == ORDER_CONSOLE;
    default:
        type->size = (unsigned)count / 8;
        return count % 8 == 0 && count <= 32 && count >= (type->kind == TYPE_FLOAT ? 32 : 8);
    }
}

bool type_parse(const char *text, struct type *type, struct emu_error *err)
{
    for (size_t kind = 0; kind < G_N_ELEMENTS(prefixes); kind++) {
        size_t length = strlen(prefixes[kind]);
        if (g_ascii_strncasecmp(text, prefixes[kind], length) != 0 ||
            !g_ascii_isdigit(text[length]))
            continue;
        char *rest = NULL;
        uint64_t count = g_ascii_strtoull(text + length, &rest, 10);
        for (size_t order = 0; order < G_N_ELEMENTS(suffixes); order++) {
            *type = (struct type){.kind = (enum type_kind)kind, .order = (enum type_order)order};
            if (g_ascii_strcasecmp(rest, suffixes[order]) == 0 && take_count(type, count))
                return true;
        }
    }
    return emu_fail(err, EMU_INVALID,
                    "\"%s\" is no type; use u8 s8 u16 s16 u24 s24 u32 s32 f32 or bcd8 to bcd32 (le "
                    "or be may follow), bit0 to bit7, or hexN or strN with N up to %d",
                    text, TYPE_SIZE_LIMIT);
}

bool type_is_number(const struct type *type)
{
    return type->kind != TYPE_HEX && type->kind != TYPE_STRING;
}

char *type_name(const struct type *type)
{
    unsigned count =
        type->kind == TYPE_BIT ? type->bit : type->size * (type_is_number(type) ? 8 : 1);
    return g_strdup_printf("%s%u%s", prefixes[type->kind], count, suffixes[type->order]);
}

struct type type_ordered(struct type type, bool console_is_big_endian)
{
    if (type.order == ORDER_CONSOLE)
        type.order = console_is_big_endian ? ORDER_BIG : ORDER_LITTLE;
    return type;
}

static unsigned shift_of(const struct type *type, unsigned byte)
{
    return 8 * (type->order == ORDER_BIG ? type->size - 1 - byte : byte);
}

uint32_t type_raw(const struct type *type, const uint8_t *bytes)
{
    uint32_t raw = 0;
    for (unsigned i = 0; i < type->size; i++)
        raw |= (uint32_t)bytes[i] << shift_of(type, i);
    return raw;
}

static double bcd_number(uint32_t raw)
{
    uint32_t number = 0;
    for (uint32_t weight = 1; raw; raw >>= 4, weight *= 10) {
        if ((raw & 15) > 9)
            return NAN;
        number += (raw & 15) * weight;
    }
    return number;
}

double type_number(const struct type *type, const uint8_t *bytes)
{
    if (!type_is_number(type))
        return NAN;
    g_assert(type->size > 0);
    uint32_t raw = type_raw(type, bytes);
    uint32_t sign = 1U << (8 * type->size - 1);
    float real = 0;
    switch (type->kind) {
    case TYPE_SIGNED:
        return (double)(raw ^ sign) - sign;
    case TYPE_FLOAT:
        memcpy(&real, &raw, sizeof real);
        return real;
    case TYPE_BCD:
        return bcd_number(raw);
    case TYPE_BIT:
        return raw >> type->bit & 1;
    default:
        return raw;
    }
}

/* The fewest digits that read back as the same float. */
static void format_float(double number, GString *out)
{
    static const char *const formats[] = {"%.6g", "%.7g", "%.8g", "%.9g"};
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        g_ascii_formatd(text, sizeof text, formats[i], number);
        if ((float)g_ascii_strtod(text, NULL) == (float)number)
            break;
    }
    g_string_append(out, isnan(number) ? "nan" : text);
}

void type_format(const struct type *type, const uint8_t *bytes, bool as_word, GString *out)
{
    double number = type_number(type, bytes);
    if (type->kind == TYPE_HEX) {
        for (unsigned i = 0; i < type->size; i++)
            g_string_append_printf(out, "%02x", bytes[i]);
    } else if (type->kind == TYPE_STRING) {
        for (unsigned i = 0; i < type->size && (bytes[i] || (as_word && i == 0)); i++) {
            if (g_ascii_isprint(bytes[i]) && bytes[i] != '\\' && !(as_word && bytes[i] == ' '))
                g_string_append_c(out, (char)bytes[i]);
            else
                g_string_append_printf(out, "\\x%02x", bytes[i]);
            if (!bytes[i])
                break;
        }
    } else if (type->kind == TYPE_FLOAT) {
        format_float(number, out);
    } else if (isnan(number)) {
        g_string_append_printf(out, "0x%0*x", (int)type->size * 2, type_raw(type, bytes));
    } else {
        char text[24];
        g_snprintf(text, sizeof text, "%lld", (long long)number);
        g_string_append(out, text);
    }
}

static bool parse_float(const char *text, double *number, struct emu_error *err)
{
    int64_t whole = 0;
    char *end = NULL;
    *number = g_ascii_strtod(text, &end);
    if (text_number(text, "", INT64_MIN, INT64_MAX, &whole, NULL))
        *number = whole == 0 && *text == '-' ? -0.0 : (double)whole;
    else if (end == text || *end || isnan(*number))
        return emu_fail(err, EMU_INVALID, "an f32 must be a number such as 1.5, not \"%s\"", text);
    /* Up to half a unit past the largest float still rounds to it. */
    if (fabs(*number) >= FLT_MAX + 0x1p103)
        return emu_fail(err, EMU_RANGE, "%s is too large for an f32", text);
    *number = (float)CLAMP(*number, -FLT_MAX, FLT_MAX);
    return true;
}

bool type_parse_number(const struct type *type, const char *text, double *number,
                       struct emu_error *err)
{
    static const int64_t bcd_max[] = {0, 99, 9999, 999999, 99999999};
    if (type->kind == TYPE_FLOAT)
        return parse_float(text, number, err);

    int64_t count = (int64_t)1 << 8 * type->size;
    int64_t min = type->kind == TYPE_SIGNED ? -count / 2 : 0;
    int64_t max = type->kind == TYPE_BIT   ? 1
                  : type->kind == TYPE_BCD ? bcd_max[type->size]
                                           : min + count - 1;
    struct type plain = *type;
    plain.order = ORDER_CONSOLE;
    g_autofree char *name = type_name(&plain);
    g_autofree char *what = g_strdup_printf("a value of type %s", name);
    int64_t whole = 0;
    bool ok = text_number(text, what, min, max, &whole, err);
    *number = (double)whole;
    return ok;
}

static bool encode_hex(const struct type *type, const char *text, uint8_t *bytes,
                       struct emu_error *err)
{
    unsigned count = 0;
    const char *at = text + (g_ascii_strncasecmp(text, "0x", 2) == 0 ? 2 : 0);
    for (; *(at += strspn(at, " \t")); at += 2, count++) {
        int byte = text_hex_byte(at);
        if (byte < 0)
            return emu_fail(err, EMU_INVALID, "\"%s\" is not pairs of hex digits", text);
        if (count < type->size)
            bytes[count] = (uint8_t)byte;
    }
    return count == type->size ||
           emu_fail(err, EMU_RANGE, "hex%u takes %u bytes, not %u", type->size, type->size, count);
}

static bool encode_string(const struct type *type, const char *text, uint8_t *bytes,
                          struct emu_error *err)
{
    memset(bytes, 0, type->size);
    for (unsigned count = 0; *text; count++) {
        if (count == type->size)
            return emu_fail(err, EMU_RANGE, "the text is longer than str%u holds", type->size);
        int escaped = text[0] == '\\' && text[1] == 'x' ? text_hex_byte(text + 2) : -1;
        bytes[count] = (uint8_t)(escaped < 0 ? text[0] : escaped);
        text += escaped < 0 ? 1 : 4;
    }
    return true;
}

bool type_encode(const struct type *type, const char *text, uint8_t *bytes, struct emu_error *err)
{
    if (!type_is_number(type))
        return (type->kind == TYPE_HEX ? encode_hex : encode_string)(type, text, bytes, err);
    double number = 0;
    if (!type_parse_number(type, text, &number, err))
        return false;

    uint32_t raw = 0;
    if (type->kind == TYPE_FLOAT) {
        float real = (float)number;
        memcpy(&raw, &real, sizeof raw);
    } else if (type->kind == TYPE_BCD) {
        for (uint32_t left = (uint32_t)number, shift = 0; left; left /= 10, shift += 4)
            raw |= left % 10 << shift;
    } else {
        raw = (uint32_t)(int64_t)number << type->bit;
    }
    for (unsigned i = 0; i < type->size; i++)
        bytes[i] = (uint8_t)(raw >> shift_of(type, i));
    return true;
}

uint8_t type_mask(const struct type *type)
{
    return (uint8_t)(type->kind == TYPE_BIT ? 1U << type->bit : UINT8_MAX);
}
