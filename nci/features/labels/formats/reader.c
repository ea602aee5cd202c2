#include "features/labels/formats/reader.h"

#include "base/printable.h"

#include <string.h>

#define NAME_LIMIT 160    /* bytes */
#define ODD_TEXT_LIMIT 80 /* bytes of a skipped line in the report */

/* To the regex library, bytes 0x85 and 0xa0 are blanks even in the middle of a character. */
static void hide_beyond_ascii(struct reader *reader)
{
    g_string_assign(reader->ascii, reader->line->str);
    for (char *c = reader->ascii->str; *c; c++) {
        if (*c & 0x80)
            *c = '~';
    }
}

bool reader_next(struct reader *reader)
{
    while (*reader->rest && reader->file->labels->len + reader->odd->len <= LABELS_LIMIT) {
        const char *start = reader->rest;
        const char *end = strchrnul(start, '\n');
        reader->rest = *end ? end + 1 : end;
        reader->number++;
        while (start < end && g_ascii_isspace(*start))
            start++;
        while (start < end && g_ascii_isspace(end[-1]))
            end--;
        if (start < end) {
            g_string_append_len(g_string_truncate(reader->line, 0), start, end - start);
            hide_beyond_ascii(reader);
            return true;
        }
    }
    return false;
}

bool reader_match(struct reader *reader, const char *pattern)
{
    GRegex *regex = g_hash_table_lookup(reader->patterns, pattern);
    if (!regex) {
        regex = g_regex_new(pattern,
                            G_REGEX_RAW | G_REGEX_CASELESS | G_REGEX_ANCHORED | G_REGEX_DOTALL |
                                G_REGEX_DOLLAR_ENDONLY,
                            0, NULL);
        g_hash_table_insert(reader->patterns, (void *)pattern, regex);
    }
    g_clear_pointer(&reader->match, g_match_info_unref);
    return g_regex_match_full(regex, reader->ascii->str, (gssize)reader->ascii->len, 0, 0,
                              &reader->match, NULL);
}

const char *reader_text(struct reader *reader, int group)
{
    int start = -1;
    int end = -1;
    if (!g_match_info_fetch_pos(reader->match, group, &start, &end) || start < 0)
        return "";
    return g_string_chunk_insert_len(reader->file->strings, reader->line->str + start, end - start);
}

uint32_t reader_hex(struct reader *reader, int group)
{
    g_autofree char *digits = g_match_info_fetch(reader->match, group);
    return digits ? (uint32_t)g_ascii_strtoull(digits, NULL, 16) : 0;
}

const char *reader_keep(struct reader *reader, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return g_string_chunk_insert(reader->file->strings, text);
}

const char *reader_keep_name(struct reader *reader, const char *name)
{
    return g_string_chunk_insert_len(reader->file->strings, name,
                                     (gssize)strnlen(name, NAME_LIMIT));
}

static void skip(struct reader *reader, const char *text, const char *expected)
{
    g_autofree char *printable = text_printable(text);
    g_autofree char *shown = text_abridge(printable, ODD_TEXT_LIMIT);
    g_autofree char *why = g_strconcat("not understood: it should be ", expected, NULL);
    struct label label = {.name = reader_keep(reader, "%s", shown),
                          .line = reader->number,
                          .type = label_type_of_size(1),
                          .is_odd = true,
                          .omission = g_string_chunk_insert_const(reader->file->strings, why)};
    g_array_append_val(reader->odd, label);
}

void reader_skip(struct reader *reader, const char *expected)
{
    if (reader->odd->len == 0)
        emu_fail(reader->err, EMU_INVALID, "%s %u of this %s file should be %s",
                 reader->file->counted, reader->number, reader->file->format, expected);
    skip(reader, reader->line->str, expected);
}

void reader_skip_entry(struct reader *reader, const cJSON *entry, const char *expected)
{
    if (reader->odd->len == 0)
        emu_fail(reader->err, EMU_INVALID, "%s %u should have %s", reader->file->counted,
                 reader->number, expected);
    g_autofree char *text = json_print(entry);
    skip(reader, entry->string ? entry->string : text, expected);
}

struct type label_type_of_size(uint64_t size)
{
    if (size == 0 || size > TYPE_SIZE_LIMIT)
        size = 1;
    return (struct type){.kind = size <= 4 ? TYPE_UNSIGNED : TYPE_HEX, .size = (unsigned)size};
}

bool label_type_of_mask(uint32_t mask, struct type *type)
{
    int low = g_bit_nth_lsf(mask, -1);
    int high = g_bit_nth_msf(mask, -1);
    if (mask == 0 || mask > UINT8_MAX || mask != (2U << high) - (1U << low))
        return false;
    g_autofree char *name = mask == UINT8_MAX ? g_strdup("u8")
                            : low == high     ? g_strdup_printf("bit%d", low)
                                              : g_strdup_printf("bits%d-%d", low, high);
    struct type parsed;
    if (!type_parse(name, &parsed, NULL))
        return false;
    *type = parsed;
    return true;
}

struct label *reader_add(struct reader *reader, const char *name, enum label_space space,
                         uint32_t address)
{
    GArray *labels = reader->file->labels;
    struct label label = {.name = name,
                          .line = reader->number,
                          .type = label_type_of_size(1),
                          .space = space,
                          .address = address};
    g_array_append_val(labels, label);
    return &g_array_index(labels, struct label, labels->len - 1);
}

bool reader_runs(const struct reader *reader, const char *console)
{
    return strcmp(reader->context->console, console) == 0;
}

struct label *reader_add_linked(struct reader *reader, const char *name, uint32_t address)
{
    static const char *const banked[] = {"game_boy",  "master_system", "nes",
                                         "pc_engine", "super_nes",     NULL};
    /* The 68000 has 24 address lines, and SGDK links RAM at 0xe0ff0000. */
    if (reader_runs(reader, "mega_drive"))
        address &= 0xffffff;
    if (!g_strv_contains(banked, reader->context->console))
        return reader_add(reader, name, LABEL_BUS, address);
    struct label *label = reader_add(reader, name, LABEL_BANKED, address & 0xffff);
    label->bank = address >> 16;
    return label;
}

void reader_allow_console(struct reader *reader, const char *id)
{
    if (!g_ptr_array_find_with_equal_func(reader->file->consoles, id, g_str_equal, NULL))
        g_ptr_array_add(reader->file->consoles, (void *)id);
}

void reader_allow_consoles(struct reader *reader, const char *const *ids)
{
    while (*ids)
        reader_allow_console(reader, *ids++);
}

void reader_allow_6502(struct reader *reader)
{
    reader_allow_console(reader, "super_nes");
    for (unsigned i = 0; i < reader->file->labels->len; i++) {
        const struct label *label = reader_label_at(reader, i);
        if (!label->omission && (label->bank == 0x7e || label->bank == 0x7f))
            return;
    }
    reader->file->any_6502 = true;
    reader_allow_consoles(reader,
                          (const char *const[]){"nes", "pc_engine", "atari_2600", "atari_7800",
                                                "atari_lynx", "supervision", NULL});
}
