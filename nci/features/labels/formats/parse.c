#include "features/labels/formats/parse.h"

#include "base/text.h"
#include "features/labels/formats/reader.h"

#include <string.h>

#define TELLING_LINES 8 /* at a file's start, comments aside, in which its format may show */

static bool read_json(struct reader *reader)
{
    g_autoptr(cJSON) json = json_parse(reader->text, strlen(reader->text), NULL, reader->err);
    if (!json)
        return false;
    const cJSON *notes = cJSON_IsArray(json) ? json : json_get(json, "CodeNotes");
    if (cJSON_IsArray(notes))
        read_notes(reader, notes);
    else if (cJSON_IsArray(cJSON_GetObjectItem(json, "Bookmarks")))
        read_bookmarks(reader, cJSON_GetObjectItem(json, "Bookmarks"));
    else if (cJSON_IsObject(cJSON_GetObjectItem(json, "info")))
        read_retro_data(reader, cJSON_GetObjectItem(json, "info"));
    else
        return emu_fail(reader->err, EMU_INVALID,
                        "line 1 starts JSON, but not an array of code notes or an object with "
                        "CodeNotes, Bookmarks or stable-retro's info");
    return true;
}

/* The first that a line matches is that line's. */
static const struct format {
    const char *name, *start;
    bool (*read)(struct reader *reader);
} formats[] = {
    {"RGBDS or sdcc .sym", "[0-9a-f]{1,4}:[0-9a-f]{4}\\s", read_banked_symbols},
    {"nm, pret or SGDK symbol", "([0-9a-f]{4,16}\\s+){1,2}[a-z?]\\s+[^\\s;]|[UWV]\\s+\\w+$",
     read_nm},
    {"no$gba or no$sns .sym", "[0-9a-f]{8}\\s", read_flat_symbols},
    {"sdcc .noi", "DEF\\s", read_noice},
    {"ca65/VICE label", "al\\s", read_vice},
    {"ld65 .dbg", "version\\s+major\\s*=|(seg|sym)\\s+id\\s*=", read_ld65},
    {"WLA-DX .sym", "\\[[a-z][a-z0-9 -]*\\]\\s*(;|$)", read_wla},
    {"JSON", "\\{|\\[(?!\\w+\\]\\s)", read_json},
    {"RetroAchievements user", "N0:0x|\\d+(\\.\\d+)+$", read_local_notes},
    {"Mesen .mlb", "[a-z][a-z0-9]*:[0-9a-f]+(-[0-9a-f]+)?:", read_mesen},
    {"FCEUX .nl", "\\$[0-9a-f]+[/#]", read_fceux},
    {"BizHawk .wch", "(SystemID|Domain)\\s", read_watches},
    {"RetroArch .cht", "cheat(s|\\d+_\\w+)\\s*=", read_cheats},
    {"NESASM .fns", "[\\w.@~]+\\s*=\\s*\\$[0-9a-f]", read_nesasm},
};

static const struct format *format_of_line(struct reader *reader)
{
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        if (reader_match(reader, formats[i].start))
            return &formats[i];
    }
    return NULL;
}

/* The formats that the first lines point to, each once. The very first may be the odd one. */
static bool find_formats(struct reader *reader, GPtrArray *found)
{
    unsigned first = 0;
    for (unsigned told = 0; told < TELLING_LINES && reader_next(reader);) {
        if (strchr(";#", reader->line->str[0]))
            continue;
        const struct format *format = format_of_line(reader);
        if (format && !g_ptr_array_find(found, format, NULL) &&
            (told == 0 || format->read != read_json))
            g_ptr_array_add(found, (void *)format);
        if (told++ == 0)
            first = reader->number;
    }
    if (first == 0)
        return emu_fail(reader->err, EMU_INVALID, "the file holds no names");
    return found->len > 0 ||
           emu_fail(reader->err, EMU_INVALID,
                    "line %u starts no known format; these are: .sym (RGBDS, WLA-DX, sdcc, no$, "
                    "pret), ELF, nm, sdcc .noi, ca65/VICE labels, ld65 .dbg, NESASM .fns, Mesen "
                    ".mlb, FCEUX .nl, BizHawk .wch, RetroArch .cht, stable-retro's data.json and "
                    "RetroAchievements notes and bookmarks",
                    first);
}

static bool read_as(struct reader *reader, const struct format *format)
{
    struct label_file *file = reader->file;
    g_array_set_size(file->labels, 0);
    g_ptr_array_set_size(file->consoles, 0);
    file->any_6502 = false;
    file->format = format->name;
    file->counted = "line";
    g_array_set_size(reader->odd, 0);
    reader->rest = reader->text;
    reader->number = reader->understood = 0;
    if (!format->read(reader))
        return false;
    /* The first odd line has left its message. */
    return reader->odd->len == 0 || reader->odd->len < file->labels->len + reader->understood;
}

static bool read_any(struct reader *reader)
{
    g_autoptr(GPtrArray) found = g_ptr_array_new();
    if (!find_formats(reader, found))
        return false;
    for (unsigned i = 0; i < found->len; i++) {
        if (read_as(reader, found->pdata[i]))
            return true;
        /* The likeliest format's message is the one to give. */
        reader->err = NULL;
    }
    return false;
}

static void regex_unref(void *regex)
{
    g_regex_unref(regex);
}

static bool read_text(struct reader reader, const char *data, size_t length)
{
    g_autofree char *text = text_decode(data, length, reader.err);
    if (!text)
        return false;
    g_autoptr(GString) line = g_string_new(NULL);
    g_autoptr(GString) ascii = g_string_new(NULL);
    g_autoptr(GArray) odd = g_array_new(FALSE, FALSE, sizeof(struct label));
    g_autoptr(GHashTable) patterns = g_hash_table_new_full(NULL, NULL, NULL, regex_unref);
    reader.text = reader.rest = text;
    reader.line = line;
    reader.ascii = ascii;
    reader.odd = odd;
    reader.patterns = patterns;
    bool ok = read_any(&reader);
    g_clear_pointer(&reader.match, g_match_info_unref);
    if (ok)
        g_array_append_vals(reader.file->labels, odd->data, odd->len);
    return ok;
}

struct label_file *label_file_parse(const char *data, size_t length,
                                    const struct label_context *context, struct emu_error *err)
{
    if (length > LABEL_FILE_LIMIT) {
        emu_fail(err, EMU_TOO_BIG, "a label file holds at most %zu bytes", LABEL_FILE_LIMIT);
        return NULL;
    }
    g_autoptr(label_file_t) file = g_new(struct label_file, 1);
    *file = (struct label_file){.consoles = g_ptr_array_new(),
                                .labels = g_array_new(FALSE, FALSE, sizeof(struct label)),
                                .types = g_array_new(FALSE, FALSE, sizeof(struct label_type)),
                                .strings = g_string_chunk_new(4096)};
    /* A line that is skipped leaves a message, which is the caller's only on failure. */
    struct emu_error failure = {0};
    struct reader reader = {.file = file, .err = &failure, .context = context};
    bool ok =
        is_elf(data, length) ? read_elf(&reader, data, length) : read_text(reader, data, length);
    if (file->labels->len > LABELS_LIMIT)
        ok = emu_fail(&failure, EMU_TOO_BIG, "a label file holds at most %d names", LABELS_LIMIT);
    if (err && !ok)
        *err = failure;
    return ok ? g_steal_pointer(&file) : NULL;
}

void label_file_free(struct label_file *file)
{
    g_ptr_array_unref(file->consoles);
    g_array_unref(file->labels);
    g_array_unref(file->types);
    g_string_chunk_free(file->strings);
    g_free(file);
}
