/* RetroArch's cheat files. Only the addresses are taken: no cheat is turned on. */
#include "features/labels/formats/reader.h"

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
    const char *description;
    const char *big_endian;
    bool given[NUMBERS];
    uint32_t numbers[NUMBERS];
};

/* As RetroArch reads them: 0x starts hex, and 0 octal. */
static bool take_number(struct reader *reader, const char *text, uint32_t max, uint32_t *number)
{
    char *end = NULL;
    uint64_t value = g_ascii_strtoull(text, &end, 0);
    *number = (uint32_t)value;
    if (g_ascii_isdigit(*text) && !*end && value <= max)
        return true;
    g_autofree char *expected = g_strdup_printf("a number from 0 to %u", max);
    return reader_refuse(reader, expected);
}

/* Of a key that is given twice, RetroArch keeps the first. */
static bool take_field(struct reader *reader, struct cheat *cheat, const char *field,
                       const char *text)
{
    cheat->line = cheat->line ? cheat->line : reader->number;
    if (strcmp(field, "desc") == 0 && !cheat->description)
        cheat->description = text;
    if (strcmp(field, "big_endian") == 0 && !cheat->big_endian)
        cheat->big_endian = text;
    for (size_t i = 0; i < NUMBERS; i++) {
        if (strcmp(field, numbers[i].field) == 0 && !cheat->given[i]) {
            cheat->given[i] = true;
            return take_number(reader, text, numbers[i].max, &cheat->numbers[i]);
        }
    }
    return true;
}

static void add_cheat(struct reader *reader, const struct cheat *cheat)
{
    uint32_t size = cheat->given[SIZE] ? cheat->numbers[SIZE] : ONE_BYTE;
    uint32_t mask = cheat->numbers[MASK];
    struct label *label = reader_add(reader, cheat->description ? cheat->description : "",
                                     LABEL_CHEATS, cheat->numbers[ADDRESS]);
    label->line = cheat->line;
    if (cheat->numbers[HANDLER] == BY_CORE || !cheat->given[ADDRESS]) {
        label->omission = "a code for the core, with no address";
    } else if (size >= ONE_BYTE) {
        label->type = label_type_of_size(1U << (size - ONE_BYTE));
        bool big =
            g_strcmp0(cheat->big_endian, "true") == 0 || g_strcmp0(cheat->big_endian, "1") == 0;
        label->type.order = big ? ORDER_BIG : ORDER_LITTLE;
    } else if (size == ONE_BIT && mask > 0 && mask <= 0x80 && (mask & (mask - 1)) == 0) {
        label->type.kind = TYPE_BIT;
        label->type.bit = (unsigned)g_bit_nth_lsf(mask, -1);
    } else {
        label->omission = "several bits of a byte, for which there is no type";
    }
}

bool read_cheats(struct reader *reader)
{
    g_autoptr(GArray) cheats = g_array_new(FALSE, TRUE, sizeof(struct cheat));
    uint32_t count = UINT32_MAX;
    while (reader_next(reader)) {
        if (reader->line->str[0] == '#')
            continue;
        if (!reader_match(reader, "(?:cheat(\\d+)_)?(\\w+)\\s*=\\s*(?|\"([^\"]*)|(.*))"))
            return reader_refuse(reader, "KEY = VALUE, as in cheat0_address = \"16\"");
        const char *digits = reader_text(reader, 1);
        const char *field = reader_text(reader, 2);
        const char *text = reader_text(reader, 3);
        uint64_t index = g_ascii_strtoull(digits, NULL, 10);
        if (!*digits && strcmp(field, "cheats") == 0 && count == UINT32_MAX &&
            !take_number(reader, text, CHEATS_LIMIT, &count))
            return false;
        if (!*digits || index >= CHEATS_LIMIT)
            continue;
        if (index >= cheats->len)
            g_array_set_size(cheats, (unsigned)index + 1);
        if (!take_field(reader, &g_array_index(cheats, struct cheat, index), field, text))
            return false;
    }
    if (count == UINT32_MAX)
        return emu_fail(reader->err, EMU_INVALID,
                        "line %u is the last of this %s file, and none gives cheats = COUNT",
                        reader->number, reader->file->format);

    for (unsigned i = 0; i < cheats->len; i++) {
        const struct cheat *cheat = &g_array_index(cheats, struct cheat, i);
        if (cheat->line == 0)
            continue;
        add_cheat(reader, cheat);
        if (i >= count)
            g_array_index(reader->file->labels, struct label, reader->file->labels->len - 1)
                .omission = "past the file's own count of cheats";
    }
    return true;
}
