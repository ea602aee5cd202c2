#include "model/compound.h"

#include "base/text.h"
#include "model/lines.h"

#include <math.h>
#include <string.h>

bool compound_check_size(const struct type *type, struct emu_error *err)
{
    struct type row = type_innermost(type);
    if (MAX(type->size, type_weight(type)) <= (uint64_t)COMPOUND_SIZE_LIMIT &&
        type_columns(&row) <= COMPOUND_COLUMNS_LIMIT)
        return true;
    return emu_fail(err, EMU_TOO_BIG,
                    "a whole array or struct has at most %u bytes and %d columns; use its members",
                    COMPOUND_SIZE_LIMIT, COMPOUND_COLUMNS_LIMIT);
}

static void column_clear(void *column)
{
    g_free(((struct member *)column)->name);
}

/* NOLINTBEGIN(misc-no-recursion): structs nest to a limit, and arrays have few dimensions */

/* A column is a member that holds no struct, named by the way to it: pos.x, items[0].id. */
static void add_columns(const struct type *type, unsigned offset, GString *name, GArray *columns)
{
    size_t length = name->len;
    if (type_innermost(type).kind != TYPE_STRUCT) {
        g_array_append_vals(columns, &(struct member){g_strdup(name->str), offset, *type}, 1);
    } else if (type->kind == TYPE_ARRAY) {
        struct type element = type_element(type);
        for (unsigned i = 0; i < type->counts[0]; i++) {
            g_string_append_printf(g_string_truncate(name, length), "[%u]", i);
            add_columns(&element, offset + i * element.size, name, columns);
        }
    } else {
        for (unsigned i = 0; i < type->definition->members->len; i++) {
            struct member member = type_member(type, i);
            g_string_append_printf(g_string_truncate(name, length), "%s%s", length ? "." : "",
                                   member.name);
            add_columns(&member.type, offset + member.offset, name, columns);
        }
    }
}

static cJSON *leaf_json(const struct type *leaf, const uint8_t *bytes, bool is_part)
{
    g_autoptr(GString) text = g_string_new(NULL);
    (is_part ? type_format_part : type_format)(leaf, bytes, false, text);
    double number = type_number(leaf, bytes);
    /* Clients' JSON parsers drop the sign of -0, which would change it when it is written back. */
    bool is_odd = !isfinite(number) || (is_part && g_str_equal(text->str, "-0"));
    bool is_decimal = !is_odd && !leaf->in_hex && !type_word(leaf, number);
    return is_decimal ? cJSON_CreateRaw(text->str) : cJSON_CreateString(text->str);
}

static cJSON *part_json(const struct type *type, const uint8_t *bytes)
{
    if (type->kind == TYPE_ARRAY) {
        cJSON *array = cJSON_CreateArray();
        struct type element = type_element(type);
        for (unsigned at = 0; at < type->size; at += element.size)
            cJSON_AddItemToArray(array, part_json(&element, bytes + at));
        return array;
    }
    if (type->kind == TYPE_STRUCT) {
        cJSON *object = cJSON_CreateObject();
        for (unsigned i = 0; i < type->definition->members->len; i++) {
            struct member member = type_member(type, i);
            cJSON_AddItemToObject(object, member.name,
                                  part_json(&member.type, bytes + member.offset));
        }
        return object;
    }
    return leaf_json(type, bytes, true);
}
/* NOLINTEND(misc-no-recursion) */

cJSON *compound_json(const struct type *type, const uint8_t *bytes)
{
    return type_is_compound(type) ? part_json(type, bytes) : leaf_json(type, bytes, false);
}

static GArray *columns_of(const struct type *row)
{
    GArray *columns = g_array_new(FALSE, FALSE, sizeof(struct member));
    g_array_set_clear_func(columns, column_clear);
    g_autoptr(GString) name = g_string_new(NULL);
    add_columns(row, 0, name, columns);
    return columns;
}

static void append_header(const GArray *columns, GString *out)
{
    for (unsigned i = 0; i < columns->len; i++)
        g_string_append_printf(out, "%s%s", i ? "\t" : "",
                               g_array_index(columns, struct member, i).name);
}

void compound_format(const struct type *type, const uint8_t *bytes, GString *out)
{
    struct type row = type_innermost(type);
    if (row.kind != TYPE_STRUCT) {
        for (row = *type; row.rank > 1;)
            row = type_element(&row);
        for (unsigned at = 0; at < type->size; at += row.size)
            type_format(&row, bytes + at, false, g_string_append(out, at ? "\n" : ""));
        return;
    }
    g_autoptr(GArray) columns = columns_of(&row);
    append_header(columns, out);
    size_t row_start = 0;
    for (unsigned at = 0; at < type->size; at += row.size) {
        row_start = out->len;
        for (unsigned i = 0; i < columns->len; i++) {
            const struct member *column = &g_array_index(columns, struct member, i);
            g_string_append_c(out, i ? '\t' : '\n');
            type_format_part(&column->type, bytes + at + column->offset, false, out);
        }
    }
    /* What is written to a file is trimmed, which would take a row of empty texts, or a space. */
    const struct member *last = &g_array_index(columns, struct member, columns->len - 1);
    if (out->len - row_start == columns->len)
        type_format_part(&last->type, bytes + type->size - row.size + last->offset, true, out);
    else if (!type_charset(&last->type) && out->str[out->len - 1] == ' ')
        g_string_append(g_string_truncate(out, out->len - 1), "\\x20");
}

static bool count_leaf(void *count, const struct type *leaf, unsigned offset)
{
    (void)leaf;
    (void)offset;
    ++*(size_t *)count;
    return true;
}

size_t compound_words(const struct type *type)
{
    size_t count = 0;
    type_each_leaf(type, 0, count_leaf, &count);
    return count;
}

struct encoding {
    uint8_t *bytes, *mask;
    struct emu_error *failure; /* never NULL */
    char **word;               /* the next one, while words are being taken */
};

/* A table that is read, edited and written back must keep its broken BCD, such as the 0xff of an
 * empty slot. type_encode would take what is shown for a number, and store other bytes. */
static bool encode_broken_bcd(const struct type *leaf, const char *text, uint8_t *bytes)
{
    struct type raw = {.kind = TYPE_UNSIGNED, .size = leaf->size, .order = leaf->order};
    return leaf->kind == TYPE_BCD && g_str_has_prefix(text, "0x") &&
           type_encode(&raw, text, bytes, NULL) && isnan(type_number(leaf, bytes));
}

/* So too its floats that are no numbers, which alone are refused as mistakes. */
static bool encode_odd_float(const struct type *leaf, const char *text, uint8_t *bytes)
{
    struct type raw = {.kind = TYPE_UNSIGNED, .size = leaf->size, .order = leaf->order};
    if (leaf->kind != TYPE_FLOAT)
        return false;
    g_autofree char *word = g_strstrip(g_ascii_strdown(text, -1));
    if (g_str_equal(word, "inf") || g_str_equal(word, "-inf"))
        return type_encode(&raw, *word == '-' ? "0xff800000" : "0x7f800000", bytes, NULL);
    if (!g_str_has_prefix(word, "nan(") || !g_str_has_suffix(word, ")"))
        return false;
    word[strlen(word) - 1] = '\0';
    return type_encode(&raw, word + strlen("nan("), bytes, NULL) && isnan(type_number(leaf, bytes));
}

static bool put(struct encoding *encoding, const struct type *leaf, unsigned offset,
                const char *text)
{
    uint8_t own[TYPE_SIZE_LIMIT];
    if (!encode_broken_bcd(leaf, text, own) && !encode_odd_float(leaf, text, own) &&
        !type_encode(leaf, text, own, encoding->failure))
        return false;
    for (unsigned i = 0; i < leaf->size; i++) {
        uint8_t *byte = &encoding->bytes[offset + i];
        uint8_t *given = &encoding->mask[offset + i];
        uint8_t mask = type_mask(leaf, i);
        if ((*byte ^ own[i]) & *given & mask)
            return emu_fail(encoding->failure, EMU_INVALID,
                            "\"%s\" disagrees with a member that has the same bytes; write one of "
                            "them alone",
                            text);
        *byte |= own[i] & mask;
        *given |= mask;
    }
    return true;
}

static bool put_word(void *data, const struct type *leaf, unsigned offset)
{
    struct encoding *encoding = data;
    return put(encoding, leaf, offset, *encoding->word++);
}

static bool is_not_text(void *data, const struct type *leaf, unsigned offset)
{
    (void)data;
    (void)offset;
    return leaf->kind != TYPE_STRING;
}

static bool put_words(struct encoding *encoding, const struct type *type, unsigned offset,
                      const char *text)
{
    bool commas_separate = type_each_leaf(type, 0, is_not_text, NULL);
    g_auto(GStrv) words = text_words(text, commas_separate ? " \t\r\n," : " \t\r\n");
    size_t wanted = compound_words(type);
    if (g_strv_length(words) != wanted) {
        struct type plain = *type;
        plain.order = ORDER_CONSOLE;
        g_autofree char *name = type_name(&plain);
        return emu_fail(encoding->failure, EMU_INVALID, "%s takes %zu values in one write, not %u",
                        name, wanted, g_strv_length(words));
    }
    encoding->word = words;
    return type_each_leaf(type, offset, put_word, encoding);
}

static bool blame(const struct encoding *encoding, const char *part)
{
    return emu_fail(encoding->failure, encoding->failure->code, "%s: %s", part,
                    encoding->failure->text);
}

static bool put_row(struct encoding *encoding, const GArray *columns, unsigned offset,
                    const char *line)
{
    g_auto(GStrv) cells = g_strsplit(line, "\t", (int)columns->len + 1);
    unsigned count = g_strv_length(cells);
    for (unsigned i = 0; i < columns->len; i++) {
        const struct member *column = &g_array_index(columns, struct member, i);
        /* Empty text at the end of a line loses its tab when the line is trimmed. */
        if (count > columns->len || (i >= count && column->type.kind != TYPE_STRING))
            return emu_fail(encoding->failure, EMU_INVALID, "a line has %u cells between tabs",
                            columns->len);
        const char *cell = i < count ? cells[i] : "";
        unsigned at = offset + column->offset;
        if (!(column->type.kind == TYPE_ARRAY ? put_words : put)(encoding, &column->type, at, cell))
            return blame(encoding, column->name);
    }
    return true;
}

static bool starts_like_header(const char *line, const GArray *columns)
{
    g_autofree char *cell = g_strstrip(g_strndup(line, strcspn(line, "\t")));
    for (unsigned i = 0; i < columns->len; i++) {
        if (g_ascii_strcasecmp(cell, g_array_index(columns, struct member, i).name) == 0)
            return true;
    }
    return false;
}

static bool put_table(struct encoding *encoding, const struct type *type, const char *text)
{
    struct type row = type_innermost(type);
    g_autoptr(GArray) columns = columns_of(&row);
    g_autoptr(GString) header = g_string_new(NULL);
    append_header(columns, header);
    const char *body = text;
    g_autofree char *first = lines_take(&body);
    if (strcmp(first, header->str) == 0)
        text = body;
    else if (!strchr(text, '\t'))
        return put_words(encoding, type, 0, text);

    unsigned count = type->size / row.size;
    unsigned given = 0;
    for (; *text && given < count; given++) {
        g_autofree char *line = lines_take(&text);
        if (put_row(encoding, columns, given * row.size, line))
            continue;
        if (given == 0 && starts_like_header(line, columns))
            return emu_fail(encoding->failure, EMU_INVALID,
                            "the header must be as it is read, with these columns in order: %s",
                            g_strdelimit(header->str, "\t", ' '));
        return emu_fail(encoding->failure, encoding->failure->code, "element %u: %s", given,
                        encoding->failure->text);
    }
    return (given == count && !*text) ||
           emu_fail(encoding->failure, EMU_INVALID,
                    "this table takes its header, or none, and %u line(s), all in one write",
                    count);
}

/* NOLINTBEGIN(misc-no-recursion): as deep as the type */
static bool put_json(struct encoding *encoding, const struct type *type, unsigned offset,
                     const cJSON *json);

static bool put_array(struct encoding *encoding, const struct type *type, unsigned offset,
                      const cJSON *array)
{
    if (!cJSON_IsArray(array) || (unsigned)cJSON_GetArraySize(array) != type->counts[0])
        return emu_fail(encoding->failure, EMU_INVALID, "give an array of %u", type->counts[0]);
    struct type element = type_element(type);
    unsigned index = 0;
    for (const cJSON *item = array->child; item; item = item->next, index++) {
        if (!put_json(encoding, &element, offset + index * element.size, item))
            return emu_fail(encoding->failure, encoding->failure->code, "element %u: %s", index,
                            encoding->failure->text);
    }
    return true;
}

static bool put_object(struct encoding *encoding, const struct type *type, unsigned offset,
                       const cJSON *object)
{
    if (!cJSON_IsObject(object))
        return emu_fail(encoding->failure, EMU_INVALID, "give an object with members of %s",
                        type->definition->name);
    for (const cJSON *item = object->child; item; item = item->next) {
        struct member member;
        if (!type_find_member(type, item->string, &member, encoding->failure))
            return emu_fail(encoding->failure, EMU_INVALID, "%s", encoding->failure->text);
        if (!put_json(encoding, &member.type, offset + member.offset, item))
            return blame(encoding, member.name);
    }
    return true;
}

static bool put_json(struct encoding *encoding, const struct type *type, unsigned offset,
                     const cJSON *json)
{
    if (type->kind == TYPE_ARRAY)
        return put_array(encoding, type, offset, json);
    if (type->kind == TYPE_STRUCT)
        return put_object(encoding, type, offset, json);
    if (cJSON_IsString(json))
        return put(encoding, type, offset, json->valuestring);
    /* As digits of a hex value, the number 10 would store sixteen. */
    if (!cJSON_IsNumber(json) || !type_is_number(type))
        return emu_fail(encoding->failure, EMU_INVALID, "give a string%s",
                        type_is_number(type) ? " or a number" : "");
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    return put(encoding, type, offset, g_ascii_dtostr(text, sizeof text, json->valuedouble));
}
/* NOLINTEND(misc-no-recursion) */

static bool put_any(struct encoding *encoding, const struct type *type, const char *text)
{
    bool may_be_json = *text == '[' || *text == '{';
    g_autoptr(cJSON) json = may_be_json ? json_parse(text, strlen(text), NULL, NULL) : NULL;
    if (json)
        return put_json(encoding, type, 0, json);
    if (type_innermost(type).kind == TYPE_STRUCT)
        return put_table(encoding, type, text);
    return put_words(encoding, type, 0, text);
}

bool compound_encode(const struct type *type, const char *text, uint8_t *bytes, uint8_t *mask,
                     struct emu_error *err)
{
    struct encoding encoding = {.bytes = bytes, .mask = mask, .failure = EMU_ERROR_OR_OWN(err)};
    memset(bytes, 0, type->size);
    memset(mask, 0, type->size);
    if (!put_any(&encoding, type, text))
        return false;
    for (unsigned i = 0; i < type->size; i++) {
        if (mask[i])
            return true;
    }
    return emu_fail(err, EMU_INVALID, "give at least one member");
}
