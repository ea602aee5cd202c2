/* RetroAchievements' memory bookmarks, in the three shapes that its toolkit has written. */
#include "features/labels/formats/reader.h"

#include <string.h>

/* How an operand starts, in the order of the numbers that older files give as Size. */
static const struct {
    const char *start, *type;
} sizes[] = {
    {"0xm", "bit0"},  {"0xn", "bit1"},  {"0xo", "bit2"},  {"0xp", "bit3"},    {"0xq", "bit4"},
    {"0xr", "bit5"},  {"0xs", "bit6"},  {"0xt", "bit7"},  {"0xl", "bits0-3"}, {"0xu", "bits4-7"},
    {"0xh", "u8"},    {"0x ", "u16le"}, {"0xw", "u24le"}, {"0xx", "u32le"},   {"0xk", "hex1"},
    {"0xi", "u16be"}, {"0xj", "u24be"}, {"0xg", "u32be"}, {"ff", "f32le"},    {"fb", "f32be"},
    {"fh", "hex4"},   {"fi", "hex4"},   {"fm", "hex4"},   {"fl", "hex4"},     {"0x", "u16le"},
};
enum {
    ONE_BYTE = 10,
    FOUR_BYTES = 13,
    TEXT = 15
};

static bool parse_operand(const char *text, struct label *label)
{
    bool bcd = *text == 'b';
    text += bcd;
    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++) {
        if (!g_str_has_prefix(text, sizes[i].start))
            continue;
        const char *digits = text + strlen(sizes[i].start);
        uint64_t address = 0;
        if (!g_ascii_string_to_unsigned(digits, 16, 0, UINT32_MAX, &address, NULL) ||
            !type_parse(sizes[i].type, &label->type, NULL))
            return false;
        label->address = (uint32_t)address;
        if (bcd && label->type.kind == TYPE_UNSIGNED)
            label->type.kind = TYPE_BCD;
        return true;
    }
    return false;
}

static bool parse_expression(const char *expression, struct label *label)
{
    g_autofree char *lower = g_strstrip(g_ascii_strdown(expression, -1));
    if (parse_operand(lower + (g_str_has_prefix(lower, "m:") ? 2 : 0), label))
        return true;
    label->omission = "behind a pointer, or computed from several values";
    return strpbrk(lower, "_*/&") != NULL;
}

static bool take_number(const cJSON *bookmark, const char *key, uint32_t *number)
{
    const cJSON *json = cJSON_GetObjectItem(bookmark, key);
    if (!json_is_integer(json) || json->valuedouble < 0 || json->valuedouble > UINT32_MAX)
        return false;
    *number = (uint32_t)json->valuedouble;
    return true;
}

static bool parse_numbers(const cJSON *bookmark, struct label *label)
{
    uint32_t size = 0;
    if (!take_number(bookmark, "Address", &label->address))
        return false;
    if (take_number(bookmark, "Type", &size) && size >= 1 && size <= 3)
        size = size == 3 ? FOUR_BYTES : ONE_BYTE + size - 1;
    else if (!take_number(bookmark, "Size", &size) || size > TEXT)
        return false;
    if (size == TEXT)
        label->omission = "text of a length that is not given";
    return size == TEXT || type_parse(sizes[size].type, &label->type, NULL);
}

void read_bookmarks(struct reader *reader, const cJSON *bookmarks)
{
    reader->file->format = "RetroAchievements bookmarks";
    reader->file->counted = "bookmark";
    for (const cJSON *bookmark = bookmarks->child; bookmark; bookmark = bookmark->next) {
        const char *name = cJSON_GetStringValue(cJSON_GetObjectItem(bookmark, "Description"));
        const char *expression = cJSON_GetStringValue(cJSON_GetObjectItem(bookmark, "MemAddr"));
        reader->number++;
        struct label *label =
            reader_add(reader, reader_keep(reader, "%s", name ? name : ""), LABEL_ACHIEVEMENTS, 0);
        if (expression ? parse_expression(expression, label) : parse_numbers(bookmark, label))
            continue;
        g_array_set_size(reader->file->labels, reader->file->labels->len - 1);
        reader_skip_entry(reader, bookmark,
                          "a MemAddr, such as \"0xH0010\", or an Address and a Size");
    }
}
