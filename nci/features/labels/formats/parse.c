#include "features/labels/formats/parse.h"

#include "base/text.h"
#include "features/labels/formats/reader.h"

#include <string.h>

#define DOS_END '\x1a'

/* Told by the first line that is no comment; the first that matches wins. */
static const struct {
    const char *name, *start;
    bool (*read)(struct reader *reader);
} formats[] = {
    {"RGBDS or sdcc .sym", "[0-9a-f]{1,4}:[0-9a-f]{4}\\s", read_banked_symbols},
    {"no$gba or no$sns .sym", "[0-9a-f]{8}\\s", read_flat_symbols},
    {"sdcc .noi", "DEF\\s", read_noice},
    {"ca65/VICE label", "al\\s", read_vice},
    {"WLA-DX .sym", "\\[[a-z][a-z0-9 -]*\\]\\s*(;|$)", read_wla},
    {"RetroAchievements notes", "[{\\[]", read_notes},
    {"RetroAchievements user", "N0:0x|\\d+(\\.\\d+)+$", read_local_notes},
    {"Mesen .mlb", "[a-z][a-z0-9]*:[0-9a-f]+(-[0-9a-f]+)?:", read_mesen},
    {"FCEUX .nl", "\\$[0-9a-f]+[/#]", read_fceux},
    {"BizHawk .wch", "(SystemID|Domain)\\s", read_watches},
    {"RetroArch .cht", "cheat(s|\\d+_\\w+)\\s*=", read_cheats},
};

/* Every format starts with ASCII, so UTF-16 shows even without its mark. */
static const char *encoding_of(const char *data, size_t length)
{
    if (length >= 2 && (!data[1] || memcmp(data, "\xff\xfe", 2) == 0))
        return "UTF-16LE";
    if (length >= 2 && (!data[0] || memcmp(data, "\xfe\xff", 2) == 0))
        return "UTF-16BE";
    return g_utf8_validate_len(data, length, NULL) ? "UTF-8" : "ISO-8859-1";
}

static char *decode(const char *data, size_t length, struct emu_error *err)
{
    size_t size = 0;
    g_autofree char *text =
        g_convert(data, (gssize)length, "UTF-8", encoding_of(data, length), NULL, &size, NULL);
    if (!text) {
        emu_fail(err, EMU_INVALID, "line 1 is not text in UTF-8, UTF-16 or Latin-1");
        return NULL;
    }
    char *to = text;
    unsigned line = 1;
    for (size_t i = text_mark_length(text); i < size; i++) {
        if (!text[i]) {
            emu_fail(err, EMU_INVALID, "line %u holds a NUL byte, so this is no text file", line);
            return NULL;
        }
        if (text[i] == '\r' && text[i + 1] == '\n')
            continue;
        *to = (char)(text[i] == '\r' ? '\n' : text[i]);
        line += *to++ == '\n';
    }
    to -= to > text && to[-1] == DOS_END;
    *to = '\0';
    return g_steal_pointer(&text);
}

static bool read_any(struct reader *reader)
{
    bool found = false;
    while (!found && reader_next(reader))
        found = !strchr(";#", reader->line->str[0]);
    if (!found)
        return emu_fail(reader->err, EMU_INVALID, "the file holds no names");

    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        if (!reader_match(reader, formats[i].start))
            continue;
        reader->file->format = formats[i].name;
        reader->rest = reader->text;
        reader->number = 0;
        return formats[i].read(reader);
    }
    return emu_fail(reader->err, EMU_INVALID,
                    "line %u starts no known format; these are: .sym (RGBDS, WLA-DX, sdcc, no$), "
                    "sdcc .noi, ca65/VICE labels, Mesen .mlb, FCEUX .nl, BizHawk .wch, RetroArch "
                    ".cht and RetroAchievements notes",
                    reader->number);
}

static void regex_unref(void *regex)
{
    g_regex_unref(regex);
}

struct label_file *label_file_parse(const char *data, size_t length, struct emu_error *err)
{
    if (length > LABEL_FILE_LIMIT) {
        emu_fail(err, EMU_TOO_BIG, "a label file holds at most %zu bytes", LABEL_FILE_LIMIT);
        return NULL;
    }
    g_autofree char *text = decode(data, length, err);
    if (!text)
        return NULL;

    g_autoptr(label_file_t) file = g_new(struct label_file, 1);
    *file = (struct label_file){.counted = "line",
                                .consoles = g_ptr_array_new(),
                                .labels = g_array_new(FALSE, FALSE, sizeof(struct label)),
                                .strings = g_string_chunk_new(4096)};
    g_autoptr(GString) line = g_string_new(NULL);
    g_autoptr(GHashTable) patterns = g_hash_table_new_full(NULL, NULL, NULL, regex_unref);
    struct reader reader = {
        .file = file, .err = err, .text = text, .rest = text, .line = line, .patterns = patterns};
    bool ok = read_any(&reader);
    g_clear_pointer(&reader.match, g_match_info_unref);
    if (file->labels->len > LABELS_LIMIT)
        ok = emu_fail(err, EMU_TOO_BIG, "a label file holds at most %d names", LABELS_LIMIT);
    return ok ? g_steal_pointer(&file) : NULL;
}

void label_file_free(struct label_file *file)
{
    g_ptr_array_unref(file->consoles);
    g_array_unref(file->labels);
    g_string_chunk_free(file->strings);
    g_free(file);
}
