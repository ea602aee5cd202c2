/* RetroAchievements' code notes, whose types are in their free text. */
#include "base/text.h"
#include "features/labels/formats/reader.h"

#include <string.h>

#define NOTE_WORDS_LIMIT 1024 /* bytes at a note's start in which a type is looked for */

enum word {
    WORD_FLOAT,
    WORD_DOUBLE,
    WORD_MBF, /* or another number of 4 bytes that we have no type for */
    WORD_MBF40,
    WORD_ASCII,
    WORD_BCD,
    WORD_SIGNED,
    WORD_BIG,
    WORD_POINTER,
};

static const struct {
    const char *text;
    enum word word;
    bool everyday; /* it is also plain English */
} words[] = {
    {"float", WORD_FLOAT, true},      {"float32", WORD_FLOAT, false},
    {"double", WORD_DOUBLE, true},    {"double64", WORD_DOUBLE, false},
    {"double32", WORD_MBF, false},    {"mbf", WORD_MBF, false},
    {"mbf32", WORD_MBF, false},       {"mbf40", WORD_MBF40, false},
    {"ascii", WORD_ASCII, false},     {"bcd", WORD_BCD, false},
    {"signed", WORD_SIGNED, true},    {"be", WORD_BIG, true},
    {"bigendian", WORD_BIG, false},   {"big", WORD_BIG, false},
    {"pointer", WORD_POINTER, false},
};

/* Words that may stand among those above, and say nothing new. */
static const char *const fillers[] = {"endian",  "little", "le",  "unsigned", "int",
                                      "integer", "value",  "hex", "text",     NULL};

struct shape {
    uint64_t size;   /* 0 until one is stated */
    unsigned weight; /* of the statement that gave it */
    unsigned words;
};

static bool has(const struct shape *shape, enum word word)
{
    return shape->words & 1U << word;
}

/* "16-bit", "16bit" or "2 bytes" at `word`, in bytes; else 0. `*length` gets the words it takes. */
static uint64_t size_at(char *const *word, size_t *length)
{
    char *unit = NULL;
    bool hex = g_str_has_prefix(*word, "0x");
    uint64_t count = g_ascii_strtoull(*word, &unit, hex ? 16 : 10);
    *length = *unit || !word[1] ? 1 : 2;
    unit = *length == 2 ? word[1] : unit;
    if (strcmp(unit, "bit") == 0 || strcmp(unit, "bits") == 0)
        return count / 8 + (count % 8 > 0);
    return strcmp(unit, "byte") == 0 || strcmp(unit, "bytes") == 0 ? count : 0;
}

/* The place in `words` of the one at `word`, or -1. */
static int word_at(char *const *word)
{
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++) {
        if (strcmp(*word, words[i].text) == 0 &&
            (strcmp(*word, "big") != 0 || g_strcmp0(word[1], "endian") == 0))
            return (int)i;
    }
    return -1;
}

static GStrv words_of(const char *text, size_t length)
{
    g_autofree char *lower = g_ascii_strdown(text, (gssize)length);
    return text_words(g_strcanon(lower, G_CSET_a_2_z G_CSET_DIGITS, ' '), " ");
}

/* Whether the words give a type and nothing else. */
static bool is_type(char *const *word)
{
    for (size_t taken = 0; *word; word += taken) {
        if (size_at(word, &taken) > 0)
            continue;
        taken = 1;
        if (word_at(word) < 0 && !g_strv_contains(fillers, *word))
            return false;
    }
    return true;
}

/* In "[16-bit] Scores, 8 bytes" the bits are those of an element, so bytes win. Among equals
 * brackets win over prose, and then the first. */
static void take_size(struct shape *shape, uint64_t size, bool in_bytes, bool prose)
{
    unsigned weight = (in_bytes ? 3U : 1U) + !prose;
    if (weight <= shape->weight)
        return;
    shape->size = size;
    shape->weight = weight;
}

/* Takes what `text` says of a type, and returns whether it says anything. A word counts straight
 * after a size, or in brackets; but "(can be 0)" and "(double jump)" are prose. */
static bool take_shape(const char *text, size_t length, bool bracketed, struct shape *shape)
{
    g_auto(GStrv) all = words_of(text, length);
    bool prose = !bracketed || (*text != '[' && !is_type(all));
    bool said = false;
    bool follows = false;
    for (char **word = all; *word; word++) {
        size_t taken = 0;
        uint64_t size = size_at(word, &taken);
        int at = size > 0 ? -1 : word_at(word);
        if (size > 0)
            take_size(shape, size, strstr(word[taken - 1], "byte") != NULL, prose);
        word += size > 0 ? taken - 1 : 0;
        bool counts = at >= 0 && (!prose || follows || words[at].word == WORD_POINTER ||
                                  (bracketed && !words[at].everyday));
        /* In "[pointer to float]", only the order is the pointer's own. */
        if (counts &&
            !(bracketed && said && has(shape, WORD_POINTER) && words[at].word != WORD_BIG))
            shape->words |= 1U << words[at].word;
        follows = size > 0 || (counts && (bracketed || words[at].word != WORD_POINTER || follows));
        said |= size > 0 || counts;
    }
    return said;
}

/* Appends to `name`, if set, what is left of the line without the brackets that give a type. */
static void take_line(const char *line, struct shape *shape, GString *name)
{
    while (*line) {
        bool bracketed = *line == '[' || *line == '(';
        size_t length = bracketed ? strcspn(line, "])") : strcspn(line, "[(");
        length += bracketed && line[length];
        bool typed = (bracketed || name) && take_shape(line, length, bracketed, shape);
        if (name && !(typed && bracketed))
            g_string_append_len(name, line, (gssize)length);
        line += length;
    }
}

/* Below the name are mostly the meanings of values, which say nothing of the type. */
static void take_later_line(const char *line, struct shape *shape)
{
    g_auto(GStrv) all = words_of(line, strlen(line));
    if (is_type(all))
        take_shape(line, strlen(line), true, shape);
    else if (*line == '[')
        take_line(line, shape, NULL);
}

static struct type type_of(const struct shape *shape)
{
    uint64_t usual = has(shape, WORD_DOUBLE)  ? 8
                     : has(shape, WORD_MBF40) ? 5
                     : has(shape, WORD_FLOAT) || has(shape, WORD_MBF) || has(shape, WORD_POINTER)
                         ? 4
                         : 1;
    uint64_t size = shape->size ? shape->size : usual;
    struct type type = label_type_of_size(size);
    if (size != type.size)
        return type;
    if (has(shape, WORD_ASCII))
        type.kind = TYPE_STRING;
    else if ((has(shape, WORD_DOUBLE) && size >= 4) || has(shape, WORD_MBF) ||
             has(shape, WORD_MBF40))
        type.kind = TYPE_HEX;
    else if (has(shape, WORD_FLOAT))
        type.kind = size == 4 ? TYPE_FLOAT : TYPE_HEX;
    else if (size <= 4 && (has(shape, WORD_BCD) || has(shape, WORD_SIGNED)))
        type.kind = has(shape, WORD_BCD) ? TYPE_BCD : TYPE_SIGNED;
    if (type_is_number(&type))
        type.order = has(shape, WORD_BIG) ? ORDER_BIG : ORDER_LITTLE;
    return type;
}

static void add_note(struct reader *reader, uint32_t address, const char *note)
{
    g_autofree char *start = g_strndup(note + strspn(note, " \t\r\n"), NOTE_WORDS_LIMIT);
    g_auto(GStrv) lines = text_words(start, "\r\n");
    g_autoptr(GString) name = g_string_new(NULL);
    struct shape shape = {0};
    /* The first line with words of its own is the name. From a '+' on, a pointer's fields follow.
     */
    for (char **line = lines; *line && (line == lines || (*line)[strspn(*line, " .")] != '+');
         line++) {
        bool named = g_strstrip(name->str)[0];
        if (!named)
            take_line(*line, &shape, g_string_truncate(name, 0));
        else if (shape.size == 0 && shape.words == 0)
            take_later_line(*line, &shape);
    }
    struct label *label =
        reader_add(reader, g_string_chunk_insert(reader->file->strings, name->str),
                   LABEL_ACHIEVEMENTS, address);
    label->type = type_of(&shape);
    if (!lines[0] || strcmp(note, "''") == 0)
        label->omission = "a deleted note";
}

void read_notes(struct reader *reader, const cJSON *notes)
{
    reader->file->format = "RetroAchievements notes";
    reader->file->counted = "note";
    for (const cJSON *note = notes->child; note; note = note->next) {
        const char *address = json_string(note, "Address");
        const char *text = cJSON_IsNull(json_get(note, "Note")) ? "" : json_string(note, "Note");
        int64_t number = 0;
        reader->number++;
        if (address && text && text_number(address, "", 0, UINT32_MAX, &number, NULL))
            add_note(reader, (uint32_t)number, text);
        else
            reader_skip_entry(reader, note, "an Address, such as \"0x00c010\", and a Note");
    }
}

/* The notes stand among a version, a title, achievements and leaderboards. */
bool read_local_notes(struct reader *reader)
{
    while (reader_next(reader)) {
        if (!g_str_has_prefix(reader->line->str, "N0:"))
            continue;
        if (!reader_match(reader, "N0:0x([0-9a-f]{1,8}):(?|\"(.*)\"|(.*))$")) {
            reader_skip(reader, "N0:ADDRESS:\"NOTE\", as in N0:0xc010:\"Lives\"");
            continue;
        }
        const char *escaped = reader_text(reader, 2);
        g_autoptr(GString) note = g_string_new(NULL);
        for (const char *c = escaped; *c; c++) {
            bool escape = *c == '\\' && c[1];
            c += escape;
            g_string_append_c(note, escape && strchr("nr", *c) ? '\n' : *c);
        }
        add_note(reader, reader_hex(reader, 1), note->str);
    }
    return reader->file->labels->len + reader->odd->len > 0 ||
           emu_fail(reader->err, EMU_INVALID, "line 1 to %u hold no code note, N0:ADDRESS:\"NOTE\"",
                    reader->number);
}
