#include "model/charset.h"

#include "base/text.h"
#include "model/lines.h"

#include <string.h>

/* Spelling takes memory for each byte of text; no field holds the bytes of a longer one. */
#define SPELLING_LIMIT 65536

struct code {
    uint8_t length;
    uint8_t bytes[CHARSET_CODE_LIMIT];
};

struct entry {
    struct code code; /* first, since an entry is its own key */
    bool ends;
    char *shown; /* its text, escaped; empty if it has none that can be shown */
};

struct charset {
    GHashTable *by_code; /* owns the entries */
    GHashTable *by_text; /* of several with one text, the first */
    size_t longest_code, longest_text;
    const struct entry *end; /* the first that ends a text; may be NULL */
};

static unsigned hash_code(const void *data)
{
    const struct code *code = data;
    unsigned hash = code->length;
    for (unsigned i = 0; i < code->length; i++)
        hash = hash * 257 + code->bytes[i];
    return hash;
}

static int is_same_code(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(struct code)) == 0;
}

static void entry_free(void *entry)
{
    g_free(((struct entry *)entry)->shown);
    g_free(entry);
}

void charset_free(struct charset *charset)
{
    g_hash_table_unref(charset->by_text);
    g_hash_table_unref(charset->by_code);
    g_free(charset);
}

static bool is_control(gunichar character)
{
    GUnicodeType type = g_unichar_type(character);
    return type == G_UNICODE_CONTROL || type == G_UNICODE_LINE_SEPARATOR ||
           type == G_UNICODE_PARAGRAPH_SEPARATOR;
}

/* Tables write a line break as \n, and so do we. */
static char *escaped(const char *text)
{
    GString *shown = g_string_new(NULL);
    for (const char *at = text; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        if (character == '\t') {
            g_string_append(shown, "\\t");
        } else if (character == '\\' && at[1] != 'n') {
            g_string_append(shown, "\\\\");
        } else if (is_control(character)) {
            g_string_truncate(shown, 0);
            break;
        } else {
            g_string_append_unichar(shown, character);
        }
    }
    return g_string_free(shown, FALSE);
}

static void add_entry(struct charset *charset, struct code code, char mark, const char *text)
{
    /* Real tables repeat codes. */
    if (g_hash_table_contains(charset->by_code, &code))
        return;
    struct entry *entry = g_new(struct entry, 1);
    *entry = (struct entry){.code = code,
                            .ends = mark == '/' || mark == '\\',
                            .shown = escaped(mark == '*' && !*text ? "\\n" : text)};
    g_hash_table_add(charset->by_code, entry);
    if (*entry->shown && !g_hash_table_contains(charset->by_text, entry->shown))
        g_hash_table_insert(charset->by_text, entry->shown, entry);
    if (entry->ends && !charset->end)
        charset->end = entry;
    charset->longest_code = MAX(charset->longest_code, code.length);
    charset->longest_text = MAX(charset->longest_text, strlen(entry->shown));
}

/* Besides comments: bookmarks, and the linked entries and switches of some editors. */
bool charset_skips(const char *line)
{
    line += strspn(line, " \t");
    return !*line || strchr("#;([{$!@", *line) || g_str_has_prefix(line, "//");
}

/* Shift-JIS and Windows-1252 are taken for Latin-1, in which their own bytes are these controls. */
static bool is_misread(const char *text)
{
    for (; *text; text = g_utf8_next_char(text)) {
        if (g_utf8_get_char(text) >= 0x80 && g_utf8_get_char(text) < 0xa0)
            return true;
    }
    return false;
}

static bool parse_line(struct charset *charset, const char *line, struct emu_error *err)
{
    line += strspn(line, " \t");
    if (charset_skips(line))
        return true;
    char mark = '\0';
    if (strchr("*/\\", *line))
        mark = *line++;

    struct code code = {0};
    for (; text_hex_byte(line) >= 0; line += 2) {
        if (code.length == CHARSET_CODE_LIMIT)
            return emu_fail(err, EMU_INVALID, "a code has at most %d bytes", CHARSET_CODE_LIMIT);
        code.bytes[code.length++] = (uint8_t)text_hex_byte(line);
    }
    line += strspn(line, " \t");
    if (code.length == 0 || (*line != '=' && (*line || !mark)))
        return emu_fail(err, EMU_INVALID,
                        "write pairs of hex digits, = and their text, as in 80=A; or *FE for a "
                        "line break, or /FF for the end of a text");
    const char *text = *line ? line + 1 : line;
    if (strlen(text) > CHARSET_TEXT_LIMIT)
        return emu_fail(err, EMU_INVALID, "an entry has at most %d bytes of text",
                        CHARSET_TEXT_LIMIT);
    if (is_misread(text))
        return emu_fail(
            err, EMU_INVALID,
            "this is not UTF-8; convert the table, as with iconv -f SHIFT_JIS -t UTF-8");
    add_entry(charset, code, mark, text);
    return true;
}

static bool parse_lines(struct charset *charset, const char *text, struct emu_error *err)
{
    err = EMU_ERROR_OR_OWN(err);
    for (unsigned number = 1; *text; number++) {
        g_autofree char *line = lines_take(&text);
        if (!parse_line(charset, line, err))
            return emu_fail(err, err->code, "line %u: %s", number, err->text);
    }
    return g_hash_table_size(charset->by_code) > 0 ||
           emu_fail(err, EMU_INVALID, "line 1: a table needs an entry, such as 80=A");
}

struct charset *charset_parse(const char *text, struct emu_error *err)
{
    struct charset *charset = g_new0(struct charset, 1);
    charset->by_code = g_hash_table_new_full(hash_code, is_same_code, entry_free, NULL);
    charset->by_text = g_hash_table_new(g_str_hash, g_str_equal);
    if (parse_lines(charset, text, err))
        return charset;
    charset_free(charset);
    return NULL;
}

/* The entry with the longest code that `bytes` start with, or NULL. */
static const struct entry *entry_at(const struct charset *charset, const uint8_t *bytes,
                                    size_t size)
{
    for (size_t length = MIN(size, charset->longest_code); length > 0; length--) {
        struct code code = {.length = (uint8_t)length};
        memcpy(code.bytes, bytes, length);
        const struct entry *entry = g_hash_table_lookup(charset->by_code, &code);
        if (entry)
            return entry;
    }
    return NULL;
}

static void append_raw(const uint8_t *bytes, size_t length, GString *out)
{
    for (size_t i = 0; i < length; i++)
        g_string_append_printf(out, "\\x%02x", bytes[i]);
}

static void append_shown(const char *shown, bool as_word, GString *out)
{
    for (const char *c = shown; *c; c++) {
        if (as_word && *c == ' ')
            g_string_append(out, "\\s");
        else
            g_string_append_c(out, *c);
    }
}

static void append_text(const struct charset *charset, const uint8_t *bytes, size_t size,
                        bool as_word, GString *out)
{
    for (size_t at = 0; at < size;) {
        const struct entry *entry = entry_at(charset, bytes + at, size - at);
        /* Only the usual end goes without saying: another has to be written back as it was. */
        if (entry && entry == charset->end && (at > 0 || !as_word))
            return;
        size_t length = entry ? entry->code.length : 1;
        if (entry && *entry->shown && entry != charset->end)
            append_shown(entry->shown, as_word, out);
        else
            append_raw(bytes + at, length, out);
        if (entry && entry->ends)
            return;
        at += length;
    }
}

/* What is written to a file is trimmed, so a space at either end has to be an escape to survive.
 * Without a code that ends a text, those after it are filled in again anyway. */
void charset_format(const struct charset *charset, const uint8_t *bytes, size_t size, bool as_word,
                    GString *out)
{
    size_t start = out->len;
    append_text(charset, bytes, size, as_word, out);
    if (out->len > start && charset->end && out->str[out->len - 1] == ' ')
        g_string_append(g_string_truncate(out, out->len - 1), "\\s");
    if (out->str[start] == ' ')
        g_string_overwrite(g_string_insert_c(out, (gssize)start, ' '), start, "\\s");
}

/* The text as entries show it: \s is a space, and a backslash that escapes nothing is itself. */
static char *normalised(const char *text)
{
    GString *normal = g_string_new(NULL);
    for (const char *at = text; *at; at++) {
        bool is_byte = at[0] == '\\' && at[1] == 'x' && text_hex_byte(at + 2) >= 0;
        if (*at == '\n' || *at == '\t') {
            g_string_append(normal, *at == '\n' ? "\\n" : "\\t");
        } else if (*at != '\\' || is_byte) {
            g_string_append_c(normal, *at);
        } else if (at[1] == 's') {
            g_string_append_c(normal, ' ');
            at++;
        } else if (at[1] && strchr("nt\\", at[1])) {
            g_string_append_len(normal, at++, 2);
        } else {
            g_string_append(normal, "\\\\");
        }
    }
    return g_string_free(normal, FALSE);
}

/* The cheapest known way to spell the text up to some point, and its last piece. */
struct way {
    bool found;
    size_t bytes;
    size_t from;               /* where in the text that piece starts */
    const struct entry *entry; /* NULL for \xNN */
};

static void offer(struct way *ways, size_t from, size_t to, const struct entry *entry)
{
    size_t bytes = ways[from].bytes + (entry ? entry->code.length : 1);
    if (!ways[to].found || bytes < ways[to].bytes)
        ways[to] = (struct way){true, bytes, from, entry};
}

/* Taking the longest entry each time can lead into a dead end, so all ways are followed. */
static void find_ways(const struct charset *charset, char *text, size_t length, struct way *ways)
{
    ways[0].found = true;
    for (size_t from = 0; from < length; from++) {
        if (!ways[from].found)
            continue;
        if (text[from] == '\\' && text[from + 1] == 'x') {
            offer(ways, from, from + 4, NULL);
            continue;
        }
        for (size_t to = from + 1; to <= MIN(length, from + charset->longest_text); to++) {
            char next = text[to];
            text[to] = '\0';
            const struct entry *entry = g_hash_table_lookup(charset->by_text, text + from);
            text[to] = next;
            if (entry)
                offer(ways, from, to, entry);
        }
    }
}

static bool refuse_character(const char *text, size_t length, const struct way *ways,
                             struct emu_error *err)
{
    size_t reached = length;
    while (!ways[reached].found)
        reached--;
    const char *at = text + reached;
    int size = *at == '\\' ? 2 : (int)(g_utf8_next_char(at) - at);
    return emu_fail(err, EMU_INVALID,
                    "the table has no code for \"%.*s\"; \\xNN stands for any byte", size, at);
}

/* Two codes side by side may be a longer one, and what follows an end would never be read. */
static bool check_reads_back(const struct charset *charset, const struct way *ways, size_t length,
                             const uint8_t *bytes, size_t size, struct emu_error *err)
{
    for (size_t to = length; to > 0; to = ways[to].from) {
        const struct entry *entry = ways[to].entry;
        if (!entry)
            continue;
        size_t start = ways[ways[to].from].bytes;
        if (entry->ends && to < length)
            return emu_fail(err, EMU_INVALID, "\"%s\" ends a text, so nothing may follow it",
                            entry->shown);
        if (entry_at(charset, bytes + start, size - start) != entry)
            return emu_fail(err, EMU_INVALID,
                            "\"%s\" and what follows it would read as another entry of the table",
                            entry->shown);
    }
    return true;
}

static bool pad(const struct charset *charset, GByteArray *bytes, size_t size,
                struct emu_error *err)
{
    static const struct code zero = {.length = 1};
    if (bytes->len > size)
        return emu_fail(err, EMU_RANGE, "the text takes %u bytes, and there is room for %zu",
                        bytes->len, size);
    const struct entry *filler = charset->end;
    if (!filler)
        filler = g_hash_table_lookup(charset->by_text, " ");
    const struct code *code = filler ? &filler->code : &zero;
    size_t left = size - bytes->len;
    if (left > 0 && !filler && g_hash_table_contains(charset->by_code, &zero))
        return emu_fail(err, EMU_RANGE,
                        "the text takes %u of %zu bytes, and the table has no end (/FF) or space "
                        "to fill the rest with",
                        bytes->len, size);
    /* After a whole end, part of one does no harm. */
    if (left % code->length != 0 && (left < code->length || !charset->end))
        return emu_fail(err, EMU_RANGE, "the %zu bytes after the text cannot be filled", left);
    while (bytes->len < size)
        g_byte_array_append(bytes, code->bytes, (unsigned)MIN(code->length, size - bytes->len));
    return true;
}

/* A `size` of 0 asks for no padding. */
static GByteArray *spell(const struct charset *charset, const char *given, size_t size,
                         struct emu_error *err)
{
    if (strlen(given) > SPELLING_LIMIT || !g_utf8_validate(given, -1, NULL)) {
        emu_fail(err, EMU_INVALID, "the text must be UTF-8, of at most %d bytes", SPELLING_LIMIT);
        return NULL;
    }
    g_autofree char *text = normalised(given);
    size_t length = strlen(text);
    g_autofree struct way *ways = g_new0(struct way, length + 1);
    find_ways(charset, text, length, ways);
    if (!ways[length].found) {
        refuse_character(text, length, ways, err);
        return NULL;
    }

    g_autoptr(GByteArray) bytes = g_byte_array_sized_new(1);
    g_byte_array_set_size(bytes, (unsigned)ways[length].bytes);
    for (size_t to = length; to > 0; to = ways[to].from) {
        const struct way *way = &ways[to];
        uint8_t *piece = bytes->data + ways[way->from].bytes;
        if (way->entry)
            memcpy(piece, way->entry->code.bytes, way->entry->code.length);
        else
            *piece = (uint8_t)text_hex_byte(text + way->from + 2);
    }
    if (size > 0 && !pad(charset, bytes, size, err))
        return NULL;
    if (!check_reads_back(charset, ways, length, bytes->data, bytes->len, err))
        return NULL;
    return g_steal_pointer(&bytes);
}

bool charset_encode(const struct charset *charset, const char *text, GByteArray *out,
                    struct emu_error *err)
{
    g_autoptr(GByteArray) bytes = spell(charset, text, 0, err);
    if (bytes)
        g_byte_array_append(out, bytes->data, bytes->len);
    return bytes != NULL;
}

bool charset_encode_field(const struct charset *charset, const char *text, uint8_t *bytes,
                          size_t size, struct emu_error *err)
{
    g_autoptr(GByteArray) field = spell(charset, text, size, err);
    if (field)
        memcpy(bytes, field->data, size);
    return field != NULL;
}
