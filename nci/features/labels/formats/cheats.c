/* RetroArch's cheat files. Only the addresses are taken: no cheat is turned on. */
#include "features/labels/formats/cheat_codes.h"

#include <string.h>

#define CHEATS_LIMIT 100000

enum {
    HANDLER,
    SIZE,
    ADDRESS,
    MASK,
    NUMBERS
};
enum {
    BY_CORE,
    BY_RETROARCH
};
enum {
    ONE_BIT,
    TWO_BITS,
    FOUR_BITS,
    ONE_BYTE,
    TWO_BYTES,
    FOUR_BYTES
};

static const struct {
    const char *field;
    uint32_t max;
} numbers[] = {
    [HANDLER] = {"handler", BY_RETROARCH},
    [SIZE] = {"memory_search_size", FOUR_BYTES},
    [ADDRESS] = {"address", UINT32_MAX},
    [MASK] = {"address_bit_position", UINT32_MAX},
};

struct cheat {
    unsigned line; /* its first; 0 if it has none */
    const char *description, *code, *big_endian;
    bool has_odd_number;
    bool given[NUMBERS];
    uint32_t numbers[NUMBERS];
};

/* As RetroArch reads them: 0x starts hex, and 0 octal. */
static bool take_number(struct reader *reader, const char *text, uint32_t max, uint32_t *number)
{
    char *end = NULL;
    uint64_t value = g_ascii_strtoull(text, &end, 0);
    if (g_ascii_isdigit(*text) && !*end && value <= max) {
        *number = (uint32_t)value;
        return true;
    }
    g_autofree char *expected = g_strdup_printf("a number from 0 to %u", max);
    reader_skip(reader, expected);
    return false;
}

/* Of a key that is given twice, RetroArch keeps the first. */
static bool take_field(struct reader *reader, struct cheat *cheat, const char *field,
                       const char *text)
{
    cheat->line = cheat->line ? cheat->line : reader->number;
    if (g_ascii_strcasecmp(field, "desc") == 0 && !cheat->description)
        cheat->description = text;
    if (g_ascii_strcasecmp(field, "code") == 0 && !cheat->code)
        cheat->code = text;
    if (g_ascii_strcasecmp(field, "big_endian") == 0 && !cheat->big_endian)
        cheat->big_endian = text;
    for (size_t i = 0; i < NUMBERS; i++) {
        if (g_ascii_strcasecmp(field, numbers[i].field) == 0 && !cheat->given[i]) {
            cheat->given[i] = true;
            return take_number(reader, text, numbers[i].max, &cheat->numbers[i]);
        }
    }
    return true;
}

static void type_by_size(const struct cheat *cheat, struct label *label)
{
    uint32_t size = cheat->given[SIZE] ? cheat->numbers[SIZE] : ONE_BYTE;
    uint32_t mask = cheat->numbers[MASK];
    if (size >= ONE_BYTE) {
        const char *order = cheat->big_endian ? cheat->big_endian : "";
        bool big = g_ascii_strcasecmp(order, "true") == 0 || strcmp(order, "1") == 0;
        label->type = label_type_of_size(1U << (size - ONE_BYTE));
        label->type.order = big ? ORDER_BIG : ORDER_LITTLE;
    } else if (__builtin_popcount(mask) != 1 << size || !label_type_of_mask(mask, &label->type)) {
        label->omission = READER_NO_TYPE;
    }
}

static void add_cheat(struct reader *reader, const struct cheat *cheat, bool counted)
{
    const char *name = cheat->description ? cheat->description : "";
    reader->number = cheat->line;
    if (counted && !cheat->has_odd_number &&
        (cheat->numbers[HANDLER] == BY_CORE || !cheat->given[ADDRESS])) {
        cheat_code_add(reader, name, cheat->code ? cheat->code : "");
        return;
    }
    struct label *label = reader_add(reader, name, LABEL_CHEATS, cheat->numbers[ADDRESS]);
    if (!counted)
        label->omission = "past the file's own count of cheats";
    else if (cheat->has_odd_number)
        label->omission = "a cheat with a number that was not understood";
    else
        type_by_size(cheat, label);
}

/* A number or a flag, without the blanks around it or a comment after it. */
static const char *bare_word(struct reader *reader, const char *text)
{
    g_autofree char *word = g_strndup(text, strcspn(text, "#"));
    return g_string_chunk_insert_const(reader->file->strings, g_strstrip(word));
}

static bool take_line(struct reader *reader, GArray *cheats, uint32_t *count)
{
    if (!reader_match(reader, "(?:cheat(\\d+)_)?(\\w+)\\s*=\\s*(?|\"([^\"]*)|(.*))")) {
        reader_skip(reader, "KEY = VALUE, as in cheat0_address = \"16\"");
        return false;
    }
    const char *digits = reader_text(reader, 1);
    const char *field = reader_text(reader, 2);
    const char *text = reader_text(reader, 3);
    if (g_ascii_strcasecmp(field, "desc") != 0 && g_ascii_strcasecmp(field, "code") != 0)
        text = bare_word(reader, text);
    uint64_t index = g_ascii_strtoull(digits, NULL, 10);
    if (!*digits && g_ascii_strcasecmp(field, "cheats") == 0 && *count == UINT32_MAX)
        return take_number(reader, text, CHEATS_LIMIT, count);
    if (!*digits || index >= CHEATS_LIMIT)
        return true;
    if (index >= cheats->len)
        g_array_set_size(cheats, (unsigned)index + 1);
    struct cheat *cheat = &g_array_index(cheats, struct cheat, index);
    bool ok = take_field(reader, cheat, field, text);
    cheat->has_odd_number |= !ok;
    return ok;
}

bool read_cheats(struct reader *reader)
{
    g_autoptr(GArray) cheats = g_array_new(FALSE, TRUE, sizeof(struct cheat));
    uint32_t count = UINT32_MAX;
    while (reader_next(reader)) {
        if (reader->line->str[0] != '#')
            reader->understood += take_line(reader, cheats, &count);
    }
    /* A cheat spans lines, so here it is lines that must outnumber the odd ones. */
    if (reader->odd->len > 0 && reader->odd->len >= reader->understood)
        return false;
    if (count == UINT32_MAX)
        return emu_fail(reader->err, EMU_INVALID,
                        "line %u is the last of this %s file, and none gives cheats = COUNT, with "
                        "a count of up to %d",
                        reader->number, reader->file->format, CHEATS_LIMIT);

    for (unsigned i = 0; i < cheats->len; i++) {
        const struct cheat *cheat = &g_array_index(cheats, struct cheat, i);
        if (cheat->line > 0)
            add_cheat(reader, cheat, i < count);
    }
    return true;
}
