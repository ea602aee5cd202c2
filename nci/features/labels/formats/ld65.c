/* ld65's debug files (--dbgfile): records of KEY=VALUE fields, which refer to each other by id. */
#include "base/text.h"
#include "features/labels/formats/reader.h"

#include <string.h>

#define ABSENT (-1)
#define NESTING_LIMIT 16
#define OTHER_CHIPS                                                                                \
    0x2000 /* the NES's tiles and the SNES's sound program are linked below this                   \
            */

enum kind {
    SEG,
    SCOPE,
    SYM,
    SPAN,
    KINDS
};
static const char *const kinds[KINDS] = {"seg", "scope", "sym", "span"};

enum key {
    KEY_ID,
    KEY_VAL,
    KEY_SIZE,
    KEY_START,
    KEY_SEG,
    KEY_SCOPE,
    KEY_PARENT,
    KEY_OOFFS,
    KEYS
};
static const char *const keys[KEYS] = {"id",  "val",   "size",   "start",
                                       "seg", "scope", "parent", "ooffs"};

struct record {
    unsigned line;
    const char *name, *type;
    int64_t numbers[KEYS];
};

struct records {
    struct reader *reader;
    GHashTable *by_id[SPAN];
    GPtrArray *symbols; /* in the file's order */
    GHashTable *spans;  /* the smallest size, by span_key */
};

static int64_t span_key(int64_t segment, int64_t offset)
{
    return (segment & INT32_MAX) << 32 | (offset & UINT32_MAX);
}

static bool take_field(struct reader *reader, struct record *record, const char *key,
                       const char *value)
{
    if (g_ascii_strcasecmp(key, "name") == 0)
        record->name = reader_keep_name(reader, value);
    if (g_ascii_strcasecmp(key, "type") == 0)
        record->type = g_string_chunk_insert_const(reader->file->strings, value);
    for (size_t i = 0; i < KEYS; i++) {
        if (g_ascii_strcasecmp(key, keys[i]) == 0)
            return text_number(value, "", 0, UINT32_MAX, &record->numbers[i], NULL);
    }
    return true;
}

/* Ends the value that `*rest` starts with, and moves past its comma. NULL if a quote is open. */
static char *cut_value(char **rest)
{
    char *value = *rest + strspn(*rest, " \t");
    if (*value != '"')
        return g_strstrip(strsep(rest, ","));
    char *quote = strchr(value + 1, '"');
    if (!quote)
        return NULL;
    *quote = '\0';
    *rest = quote + 1;
    strsep(rest, ",");
    return value + 1;
}

static bool parse_record(struct reader *reader, const char *fields, struct record *record)
{
    *record = (struct record){.line = reader->number, .name = "", .type = ""};
    for (size_t i = 0; i < KEYS; i++)
        record->numbers[i] = ABSENT;
    g_autofree char *copy = g_strdup(fields);
    for (char *rest = copy; rest && *rest;) {
        char *key = g_strstrip(strsep(&rest, "="));
        const char *value = rest ? cut_value(&rest) : NULL;
        if (!value || !take_field(reader, record, key, value))
            return false;
    }
    return record->numbers[KEY_ID] != ABSENT;
}

static void keep_span(struct records *records, const struct record *span)
{
    int64_t key = span_key(span->numbers[KEY_SEG], span->numbers[KEY_START]);
    int64_t size = span->numbers[KEY_SIZE];
    unsigned known = GPOINTER_TO_UINT(g_hash_table_lookup(records->spans, &key));
    if (size > 0 && (known == 0 || size < known))
        g_hash_table_insert(records->spans, g_memdup2(&key, sizeof key), GUINT_TO_POINTER(size));
}

static bool take_record(struct records *records, enum kind kind, const char *fields)
{
    struct record record;
    if (!parse_record(records->reader, fields, &record))
        return false;
    if (kind == SPAN) {
        keep_span(records, &record);
        return true;
    }
    void *id = GUINT_TO_POINTER(record.numbers[KEY_ID]);
    if (g_hash_table_contains(records->by_id[kind], id))
        return false;
    struct record *kept = g_memdup2(&record, sizeof record);
    g_hash_table_insert(records->by_id[kind], id, kept);
    if (kind == SYM)
        g_ptr_array_add(records->symbols, kept);
    return true;
}

static bool take_line(struct records *records)
{
    const char *line = records->reader->line->str;
    size_t length = strcspn(line, " \t");
    for (size_t kind = 0; kind < KINDS; kind++) {
        if (length == strlen(kinds[kind]) && g_ascii_strncasecmp(line, kinds[kind], length) == 0)
            return take_record(records, (enum kind)kind, line + length);
    }
    return reader_match(records->reader, "[a-z]+\\s+[a-z]+\\s*=");
}

static const struct record *find(const struct records *records, enum kind kind, int64_t id)
{
    return id == ABSENT ? NULL : g_hash_table_lookup(records->by_id[kind], GUINT_TO_POINTER(id));
}

static void prepend_name(GString *name, const char *outer)
{
    if (*outer)
        g_string_prepend(g_string_prepend_c(name, '.'), outer);
}

/* "scope.name", or for a local that starts with @, "scope.label.name". */
static const char *qualified_name(const struct records *records, const struct record *symbol)
{
    g_autoptr(GString) name = g_string_new(symbol->name + (symbol->name[0] == '@'));
    const struct record *parent = find(records, SYM, symbol->numbers[KEY_PARENT]);
    if (parent)
        prepend_name(name, parent->name);
    const struct record *scope =
        find(records, SCOPE, (parent ? parent : symbol)->numbers[KEY_SCOPE]);
    for (unsigned depth = 0; scope && depth < NESTING_LIMIT; depth++) {
        prepend_name(name, scope->name);
        scope = find(records, SCOPE, scope->numbers[KEY_PARENT]);
    }
    return reader_keep_name(records->reader, name->str);
}

/* A symbol has a size only if its data is on the same line of source, which cc65's never is. The
 * span of the line that follows has it. */
static uint64_t size_of(const struct records *records, const struct record *symbol,
                        const struct record *segment)
{
    if (symbol->numbers[KEY_SIZE] != ABSENT)
        return (uint64_t)symbol->numbers[KEY_SIZE];
    if (!segment || g_ascii_strcasecmp(segment->type, "rw") != 0)
        return 1;
    int64_t key =
        span_key(segment->numbers[KEY_ID], symbol->numbers[KEY_VAL] - segment->numbers[KEY_START]);
    return GPOINTER_TO_UINT(g_hash_table_lookup(records->spans, &key));
}

static void add_symbol(const struct records *records, const struct record *symbol)
{
    int64_t value = symbol->numbers[KEY_VAL];
    const struct record *segment = find(records, SEG, symbol->numbers[KEY_SEG]);
    if (value == ABSENT)
        return;
    struct label *label = reader_add(records->reader, qualified_name(records, symbol), LABEL_BANKED,
                                     (uint32_t)value & 0xffff);
    label->line = symbol->line;
    label->bank = (uint32_t)value >> 16;
    label->type = label_type_of_size(size_of(records, symbol, segment));
    if (!segment && g_ascii_strcasecmp(symbol->type, "lab") != 0)
        label->omission = READER_CONSTANT;
    else if (segment && segment->numbers[KEY_OOFFS] != ABSENT && value < OTHER_CHIPS &&
             g_ascii_strcasecmp(segment->type, "ro") == 0)
        label->omission = "stored in the ROM, with an address that is another chip's";
}

bool read_ld65(struct reader *reader)
{
    g_autoptr(GPtrArray) symbols = g_ptr_array_new();
    g_autoptr(GHashTable) spans = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    struct records records = {.reader = reader, .symbols = symbols, .spans = spans};
    for (size_t i = 0; i < G_N_ELEMENTS(records.by_id); i++)
        records.by_id[i] = g_hash_table_new_full(NULL, NULL, NULL, g_free);

    while (reader_next(reader)) {
        if (take_line(&records))
            reader->understood++;
        else if (!strchr(";#", reader->line->str[0]))
            reader_skip(reader,
                        "a record with an id of its own, as in sym id=0,name=\"lives\",...");
    }
    for (unsigned i = 0; i < symbols->len; i++)
        add_symbol(&records, symbols->pdata[i]);
    reader_allow_6502(reader);

    for (size_t i = 0; i < G_N_ELEMENTS(records.by_id); i++)
        g_hash_table_unref(records.by_id[i]);
    if (symbols->len == 0 && reader->odd->len == 0)
        return emu_fail(reader->err, EMU_INVALID,
                        "this %s file has no symbols: assemble with ca65 -g", reader->file->format);
    return symbols->len > 0;
}
