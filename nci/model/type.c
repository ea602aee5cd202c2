/* The bytes of a value as text, and back. */
#include "model/type.h"

#include "base/text.h"

#include <float.h>
#include <math.h>
#include <string.h>

bool type_is_number(const struct type *type)
{
    return type->kind != TYPE_HEX && type->kind != TYPE_STRING && !type_is_compound(type);
}

unsigned type_width(const struct type *type)
{
    return type->kind == TYPE_BIT ? type->more_bits + 1U : 8 * type->size;
}

double type_step(const struct type *type)
{
    return 1.0 / (double)((uint64_t)1 << type->fraction);
}

const struct charset *type_charset(const struct type *type)
{
    return type->kind == TYPE_STRING && type->definition ? type->definition->charset : NULL;
}

static bool has_sign(const struct type *type)
{
    return type->kind == TYPE_SIGNED || type->is_signed;
}

/* The bits of type_raw that are a number's own. */
static uint32_t own_bits(const struct type *type)
{
    return (uint32_t)((((uint64_t)1 << type_width(type)) - 1) << type->bit);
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
    uint32_t raw = (type_raw(type, bytes) & own_bits(type)) >> type->bit;
    if (type->kind == TYPE_BCD)
        return bcd_number(raw);
    if (type->kind == TYPE_FLOAT) {
        float real = 0;
        memcpy(&real, &raw, sizeof real);
        return real;
    }
    uint32_t sign = has_sign(type) ? 1U << (type_width(type) - 1) : 0;
    return ((double)(raw ^ sign) - sign) * type_step(type);
}

/* The fewest digits that read back as the same float. */
void type_format_float(double number, GString *out)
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

/* The fewest decimals that read back as the same; ten tell any two of 32 bits apart. */
static void format_fixed(double number, double step, GString *out)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    for (int decimals = 0; decimals <= 10; decimals++) {
        char format[8];
        g_snprintf(format, sizeof format, "%%.%df", decimals);
        g_ascii_formatd(text, sizeof text, format, number);
        if (fabs(g_ascii_strtod(text, NULL) - number) < step / 2)
            break;
    }
    g_string_append(out, text);
}

const char *type_word(const struct type *type, double number)
{
    if (!type->definition || isnan(number))
        return NULL;
    const struct enum_word *word =
        g_hash_table_lookup(type->definition->by_number, &(int64_t){(int64_t)number});
    return word ? word->text : NULL;
}

static void format_number(const struct type *type, const uint8_t *bytes, GString *out)
{
    double number = type_number(type, bytes);
    const char *word = type_word(type, number);
    if (word) {
        g_string_append(out, word);
    } else if (type->kind == TYPE_FLOAT) {
        type_format_float(number, out);
    } else if (type->fraction) {
        format_fixed(number, type_step(type), out);
    } else if (type->in_hex || isnan(number)) {
        g_string_append_printf(out, "0x%0*x", (int)type->size * 2, type_raw(type, bytes));
    } else {
        char text[24];
        g_snprintf(text, sizeof text, "%lld", (long long)number);
        g_string_append(out, text);
    }
}

static void format_string(const struct type *type, const uint8_t *bytes, bool as_word, GString *out)
{
    for (unsigned i = 0; i < type->size && (bytes[i] || (as_word && i == 0)); i++) {
        if (g_ascii_isprint(bytes[i]) && bytes[i] != '\\' && !(as_word && bytes[i] == ' '))
            g_string_append_c(out, (char)bytes[i]);
        else
            g_string_append_printf(out, "\\x%02x", bytes[i]);
        if (!bytes[i])
            break;
    }
}

struct formatting {
    const uint8_t *bytes;
    bool as_word, is_part, begun;
    GString *out;
};

static bool format_leaf(void *data, const struct type *leaf, unsigned offset)
{
    struct formatting *formatting = data;
    const uint8_t *bytes = formatting->bytes + offset;
    GString *out = formatting->out;
    if (formatting->begun)
        g_string_append_c(out, ' ');
    formatting->begun = true;
    if (type_is_number(leaf)) {
        format_number(leaf, bytes, out);
        if (formatting->is_part && leaf->kind == TYPE_FLOAT && isnan(type_number(leaf, bytes)))
            g_string_append_printf(out, "(0x%08x)", type_raw(leaf, bytes));
    } else if (type_charset(leaf)) {
        charset_format(type_charset(leaf), bytes, leaf->size, formatting->as_word, out);
    } else if (leaf->kind == TYPE_STRING) {
        format_string(leaf, bytes, formatting->as_word, out);
    } else {
        for (unsigned i = 0; i < leaf->size; i++)
            g_string_append_printf(out, "%02x", bytes[i]);
    }
    return true;
}

void type_format_part(const struct type *type, const uint8_t *bytes, bool as_word, GString *out)
{
    struct formatting formatting = {
        .bytes = bytes, .as_word = as_word || type_is_compound(type), .is_part = true, .out = out};
    type_each_leaf(type, 0, format_leaf, &formatting);
}

void type_format(const struct type *type, const uint8_t *bytes, bool as_word, GString *out)
{
    if (type_is_compound(type))
        type_format_part(type, bytes, as_word, out);
    else
        format_leaf(&(struct formatting){.bytes = bytes, .as_word = as_word, .out = out}, type, 0);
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

/* What a number type can hold, in its steps, and what to call it in a message. */
struct bounds {
    int64_t min, max;
    const char *what;
};

static bool parse_fixed(const struct type *type, const char *text, struct bounds bounds,
                        double *number, struct emu_error *err)
{
    int64_t whole = 0;
    char *end = NULL;
    double real = g_ascii_strtod(text, &end);
    if (text_number(text, "", INT64_MIN, INT64_MAX, &whole, NULL))
        real = (double)whole;
    else if (end == text || *end || isnan(real))
        return emu_fail(err, EMU_INVALID, "%s must be a number such as 1.5, not \"%s\"",
                        bounds.what, text);
    double step = type_step(type);
    double steps = round(real / step);
    *number = steps * step;
    if (steps >= (double)bounds.min && steps <= (double)bounds.max)
        return true;
    g_autoptr(GString) range = g_string_new(NULL);
    format_fixed((double)bounds.min * step, step, range);
    format_fixed((double)bounds.max * step, step, g_string_append(range, " to "));
    return emu_fail(err, EMU_RANGE, "%s must be from %s, not %s", bounds.what, range->str, text);
}

static bool parse_word(const struct definition *definition, const char *text, double *number,
                       struct emu_error *err)
{
    g_autofree char *trimmed = g_strstrip(g_strdup(text));
    const struct enum_word *word = g_hash_table_lookup(definition->by_text, trimmed);
    if (!word)
        return emu_fail(err, EMU_INVALID, "\"%s\" is neither a number nor a word of the enum %s",
                        trimmed, definition->name);
    *number = (double)word->number;
    return true;
}

bool type_parse_number(const struct type *type, const char *text, double *number,
                       struct emu_error *err)
{
    static const int64_t bcd_max[] = {0, 99, 9999, 999999, 99999999};
    err = EMU_ERROR_OR_OWN(err);
    if (!type_is_number(type))
        return emu_fail(err, EMU_INVALID, "hex, text, arrays and structs are no numbers");
    if (type->kind == TYPE_FLOAT)
        return parse_float(text, number, err);

    struct type plain = *type;
    plain.order = ORDER_CONSOLE;
    g_autofree char *name = type_name(&plain);
    g_autofree char *what = g_strconcat("a value of type ", name, NULL);
    int64_t count = (int64_t)1 << type_width(type);
    struct bounds bounds = {.min = has_sign(type) ? -count / 2 : 0, .what = what};
    bounds.max = type->kind == TYPE_BCD ? bcd_max[type->size] : bounds.min + count - 1;
    if (type->fraction)
        return parse_fixed(type, text, bounds, number, err);

    int64_t whole = 0;
    bool ok = text_number(text, what, bounds.min, bounds.max, &whole, err);
    *number = (double)whole;
    if (!ok && err->code == EMU_INVALID && type->definition)
        return parse_word(type->definition, text, number, err);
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
    if (type_charset(type))
        return charset_encode_field(type_charset(type), text, bytes, type->size, err);
    if (type->kind == TYPE_HEX || type->kind == TYPE_STRING)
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
        raw = (uint32_t)(int64_t)(number / type_step(type)) << type->bit & own_bits(type);
    }
    for (unsigned i = 0; i < type->size; i++)
        bytes[i] = (uint8_t)(raw >> shift_of(type, i));
    return true;
}

uint8_t type_mask(const struct type *type, unsigned byte)
{
    return (uint8_t)(type->kind == TYPE_BIT ? own_bits(type) >> shift_of(type, byte) : UINT8_MAX);
}
