#include "features/labels/formats/reader.h"

#include <string.h>

bool reader_next(struct reader *reader)
{
    while (*reader->rest && reader->file->labels->len <= LABELS_LIMIT) {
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
            return true;
        }
    }
    return false;
}

bool reader_match(struct reader *reader, const char *pattern)
{
    GRegex *regex = g_hash_table_lookup(reader->patterns, pattern);
    if (!regex) {
        regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_CASELESS | G_REGEX_ANCHORED, 0, NULL);
        g_hash_table_insert(reader->patterns, (void *)pattern, regex);
    }
    g_clear_pointer(&reader->match, g_match_info_unref);
    return g_regex_match_full(regex, reader->line->str, (gssize)reader->line->len, 0, 0,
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

bool reader_refuse(struct reader *reader, const char *expected)
{
    return emu_fail(reader->err, EMU_INVALID, "line %u of this %s file should be %s",
                    reader->number, reader->file->format, expected);
}

struct type label_type_of_size(uint64_t size)
{
    if (size == 0 || size > TYPE_SIZE_LIMIT)
        size = 1;
    return (struct type){.kind = size <= 4 ? TYPE_UNSIGNED : TYPE_HEX, .size = (unsigned)size};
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

void reader_allow_console(struct reader *reader, const char *id)
{
    if (!g_ptr_array_find_with_equal_func(reader->file->consoles, id, g_str_equal, NULL))
        g_ptr_array_add(reader->file->consoles, (void *)id);
}
