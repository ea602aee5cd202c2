/* The names of types. */
#include "base/text.h"
#include "model/value.h"

#include <string.h>

/* What the numbers after a prefix count. */
enum measure {
    IN_BITS,    /* u16 */
    IN_BYTES,   /* str8 */
    ONE_BIT,    /* bit3 */
    BIT_RANGE,  /* bits4-7 */
    WITH_POINT, /* fixed8.8 */
};

static const struct family {
    const char *prefix;
    enum measure measure;
    struct type type;
} families[] = {
    {"u", IN_BITS, {.kind = TYPE_UNSIGNED}},
    {"s", IN_BITS, {.kind = TYPE_SIGNED}},
    {"x", IN_BITS, {.kind = TYPE_UNSIGNED, .in_hex = true}},
    {"f", IN_BITS, {.kind = TYPE_FLOAT}},
    {"bcd", IN_BITS, {.kind = TYPE_BCD}},
    {"bit", ONE_BIT, {.kind = TYPE_BIT}},
    {"bits", BIT_RANGE, {.kind = TYPE_BIT}},
    {"sbits", BIT_RANGE, {.kind = TYPE_BIT, .is_signed = true}},
    {"fixed", WITH_POINT, {.kind = TYPE_SIGNED}},
    {"ufixed", WITH_POINT, {.kind = TYPE_UNSIGNED}},
    {"hex", IN_BYTES, {.kind = TYPE_HEX}},
    {"str", IN_BYTES, {.kind = TYPE_STRING}},
};
static const char *const suffixes[] = {
    [ORDER_CONSOLE] = "", [ORDER_LITTLE] = "le", [ORDER_BIG] = "be"};

/* A built-in type's name taken apart. Its numbers may still make no sense. */
struct spelling {
    const struct family *family;
    uint64_t first, second;
    enum type_order order;
};

static uint64_t take_digits(const char **text)
{
    char *rest = NULL;
    uint64_t number = g_ascii_strtoull(*text, &rest, 10);
    *text = rest;
    return MIN(number, UINT32_MAX);
}

static bool spell_as(const struct family *family, const char *text, struct spelling *spelling)
{
    size_t length = strlen(family->prefix);
    if (g_ascii_strncasecmp(text, family->prefix, length) != 0 || !g_ascii_isdigit(text[length]))
        return false;
    text += length;
    *spelling = (struct spelling){.family = family, .first = take_digits(&text)};
    if (family->measure == BIT_RANGE || family->measure == WITH_POINT) {
        if (*text != (family->measure == BIT_RANGE ? '-' : '.') || !g_ascii_isdigit(text[1]))
            return false;
        text++;
        spelling->second = take_digits(&text);
    }
    for (size_t order = 0; order < G_N_ELEMENTS(suffixes); order++) {
        spelling->order = (enum type_order)order;
        if (g_ascii_strcasecmp(text, suffixes[order]) == 0)
            return true;
    }
    return false;
}

static bool spell(const char *text, struct spelling *spelling)
{
    for (size_t i = 0; i < G_N_ELEMENTS(families); i++) {
        if (spell_as(&families[i], text, spelling))
            return true;
    }
    return false;
}

static bool take_bits(struct type *type, uint64_t bits)
{
    type->size = (unsigned)(bits / 8);
    return bits % 8 == 0 && bits <= 32 && bits >= (type->kind == TYPE_FLOAT ? 32 : 8);
}

static bool take_spelling(const struct spelling *spelling, struct type *type)
{
    uint64_t first = spelling->first;
    uint64_t second = spelling->second;
    *type = spelling->family->type;
    type->order = spelling->order;
    switch (spelling->family->measure) {
    case ONE_BIT:
        type->size = 1;
        type->bit = (unsigned)first;
        return first < 8 && type->order == ORDER_CONSOLE;
    case BIT_RANGE:
        type->size = (unsigned)second / 8 + 1;
        type->bit = (unsigned)first;
        type->more_bits = (uint8_t)(second - first);
        return first <= second && second < 32;
    case WITH_POINT:
        type->fraction = (uint8_t)second;
        return second > 0 && take_bits(type, first + second);
    case IN_BYTES:
        type->size = (unsigned)first;
        return first >= 1 && first <= TYPE_SIZE_LIMIT && type->order == ORDER_CONSOLE;
    default:
        return take_bits(type, first);
    }
}

bool type_refuse(const char *text, struct emu_error *err)
{
    return emu_fail(err, EMU_INVALID,
                    "\"%s\" is no type; use u8 s8 u16 s16 u24 s24 u32 s32 f32, x8 to x32, bcd8 to "
                    "bcd32 or fixed8.8 (le or be may follow), bit0 to bit7, bits4-7, hexN or strN "
                    "with N up to %d, one that this game has in types/, or TYPE[N]",
                    text, TYPE_SIZE_LIMIT);
}

bool type_check_name(const char *name, struct emu_error *err)
{
    struct spelling spelling;
    if (!value_check_name(name, err))
        return false;
    return !spell(name, &spelling) ||
           emu_fail(err, EMU_INVALID, "names such as \"%s\" are kept for the built-in types", name);
}

bool type_check_member(const char *name, struct emu_error *err)
{
    if (!value_check_name(name, err))
        return false;
    return !strchr(name, '.') ||
           emu_fail(err, EMU_INVALID, "a member's name holds no dot, and \"%s\" does", name);
}

bool type_is_table_file(const char *path)
{
    return g_str_has_suffix(path, TYPE_TABLE_SUFFIX) ||
           g_str_has_suffix(path, TYPE_DOS_TABLE_SUFFIX);
}

char *type_table_name(const char *name, const char *suffix)
{
    size_t length = strlen(name) - (type_is_table_file(name) ? strlen(TYPE_TABLE_SUFFIX) : 0);
    return g_strdup_printf("%.*s%s", (int)length, name, suffix);
}

/* Makes `type`, which has its rank and counts, an array of `element`. */
static bool make_array(struct type *type, struct type element, struct emu_error *err)
{
    uint64_t size = element.size;
    for (unsigned i = 0; i < type->rank; i++) {
        size *= type->counts[i];
        if (size > (uint64_t)TYPE_COMPOUND_LIMIT)
            return emu_fail(err, EMU_TOO_BIG, "an array has at most %u bytes", TYPE_COMPOUND_LIMIT);
        element.counts[i] = type->counts[i];
    }
    if (type->rank > 0) {
        element.rank = type->rank;
        element.element_kind = element.kind;
        element.kind = TYPE_ARRAY;
        element.size = (unsigned)size;
    }
    *type = element;
    return true;
}

static bool parse_counts(const char *text, struct type *type, struct emu_error *err)
{
    while (*text) {
        const char *close = strchr(text, ']');
        if (*text != '[' || !close)
            return emu_fail(err, EMU_INVALID, "an array is written as in u8[4] or u8[2][3]");
        if (type->rank == TYPE_RANK_LIMIT)
            return emu_fail(err, EMU_INVALID, "an array has at most %d dimensions",
                            TYPE_RANK_LIMIT);
        g_autofree char *digits = g_strndup(text + 1, (size_t)(close - text - 1));
        int64_t count = 0;
        if (!text_number(digits, "an array's length", 1, INT64_MAX, &count, NULL))
            return emu_fail(err, EMU_INVALID, "an array's length is a number from 1, not \"%s\"",
                            digits);
        type->counts[type->rank++] = (unsigned)MIN(count, UINT32_MAX);
        text = close + 1;
    }
    return true;
}

/* Cuts `text` at the colon, if it has one. */
static bool parse_element(char *text, struct type *element, char *name)
{
    char *table = strchr(text, ':');
    if (table)
        *table++ = '\0';
    struct spelling spelling;
    if (!spell(text, &spelling)) {
        *element = (struct type){.kind = TYPE_STRUCT, .size = 1};
        g_strlcpy(name, text, TYPE_NAME_LIMIT + 1);
        return !table && value_check_name(text, NULL) && !type_is_table_file(text);
    }
    if (!take_spelling(&spelling, element))
        return false;
    if (!table)
        return true;
    g_autofree char *file = type_table_name(table, TYPE_TABLE_SUFFIX);
    g_strlcpy(name, file, TYPE_NAME_LIMIT + 1);
    return element->kind == TYPE_STRING && value_check_name(file, NULL);
}

bool type_parse_named(const char *text, struct type *type, char name[TYPE_NAME_LIMIT + 1],
                      struct emu_error *err)
{
    size_t length = strcspn(text, "[");
    g_autofree char *start = g_strndup(text, length);
    struct type element;
    *name = '\0';
    *type = (struct type){0};
    if (!parse_element(start, &element, name))
        return type_refuse(text, err);
    return parse_counts(text + length, type, err) && make_array(type, element, err);
}

bool type_parse(const char *text, struct type *type, struct emu_error *err)
{
    char name[TYPE_NAME_LIMIT + 1];
    return type_parse_named(text, type, name, err) && (!*name || type_refuse(text, err));
}

bool type_complete(struct type *type, const struct definition *definition, struct emu_error *err)
{
    if (!definition->charset)
        return make_array(type, definition->type, err);
    type->definition = definition;
    return true;
}

static void append_built_in(const struct type *type, GString *out)
{
    unsigned bits = 8 * type->size;
    if (type->kind == TYPE_BIT && (type->more_bits || type->is_signed || type->size > 1)) {
        g_string_append_printf(out, "%sbits%u-%u", type->is_signed ? "s" : "", type->bit,
                               type->bit + type->more_bits);
    } else if (type->kind == TYPE_BIT) {
        g_string_append_printf(out, "bit%u", type->bit);
        return;
    } else if (type->fraction) {
        g_string_append_printf(out, "%sfixed%u.%u", type->kind == TYPE_SIGNED ? "" : "u",
                               bits - type->fraction, type->fraction);
    } else {
        const struct family *family = families;
        while (family->type.kind != type->kind || family->type.in_hex != type->in_hex)
            family++;
        g_string_append_printf(out, "%s%u", family->prefix,
                               family->measure == IN_BYTES ? type->size : bits);
    }
    if (type_is_number(type))
        g_string_append(out, suffixes[type->order]);
}

char *type_name(const struct type *type)
{
    struct type element = type_innermost(type);
    const struct definition *definition = element.definition;
    GString *name = g_string_new(NULL);
    if (definition && !definition->charset)
        g_string_append(name, definition->name);
    else
        append_built_in(&element, name);
    if (definition && definition->charset) {
        g_string_append_printf(name, ":%s", definition->name);
        g_string_truncate(name, name->len - strlen(TYPE_TABLE_SUFFIX));
    }
    for (unsigned i = 0; i < type->rank; i++)
        g_string_append_printf(name, "[%u]", type->counts[i]);
    return g_string_free(name, FALSE);
}
