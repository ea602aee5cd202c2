/* Linkers' symbol files. */
#include "features/labels/reader.h"

#include <string.h>

#define HEX "([0-9a-f]{1,8})"
#define BANKED "([0-9a-f]{1,4}):([0-9a-f]{4})"
#define NAME "\\s+([^\\s;]+)(\\s*;.*)?$"
#define CONSTANT "a constant, not an address"
#define SIZE_PREFIX "_sizeof_"

static bool is_comment(const struct reader *reader)
{
    return reader->line->str[0] == ';';
}

static struct label *add_banked(struct reader *reader, const char *name, uint32_t bank,
                                uint32_t address)
{
    struct label *label = reader_add(reader, name, LABEL_BANKED, address);
    label->bank = bank;
    return label;
}

static void add_constant(struct reader *reader, const char *name)
{
    reader_add(reader, name, LABEL_BUS, 0)->omission = CONSTANT;
}

static void allow_consoles(struct reader *reader, const char *const *ids)
{
    while (*ids)
        reader_allow_console(reader, *ids++);
}

/* For a file that does not name its console. */
static void allow_banked_consoles(struct reader *reader)
{
    if (reader->file->consoles->len == 0)
        allow_consoles(reader, (const char *const[]){"game_boy", "master_system", "nes",
                                                     "pc_engine", "super_nes", NULL});
}

/* sdcc lists its areas' starts and lengths, and bank numbers, among the symbols; and it puts '_'
 * before each name of C. */
static void take_as_sdcc(struct label *label)
{
    static const char *const constants[] = {".", "l__", "s__", "b_", "___bank_"};
    for (size_t i = 0; i < G_N_ELEMENTS(constants); i++) {
        if (g_str_has_prefix(label->name, constants[i]))
            label->omission = CONSTANT;
    }
    label->name += !label->omission && label->name[0] == '_' && label->name[1];
}

/* RGBDS writes \uXXXX or \UXXXXXXXX for a character beyond ASCII. */
static const char *unescape(struct reader *reader, const char *name)
{
    if (!strchr(name, '\\'))
        return name;
    g_autoptr(GString) plain = g_string_new(NULL);
    while (*name) {
        size_t length = *name != '\\' ? 0 : name[1] == 'u' ? 4 : name[1] == 'U' ? 8 : 0;
        g_autofree char *digits = length ? g_strndup(name + 2, length) : NULL;
        uint64_t code = 0;
        if (digits && strlen(digits) == length &&
            g_ascii_string_to_unsigned(digits, 16, 1, 0x10ffff, &code, NULL) &&
            g_unichar_validate((gunichar)code)) {
            g_string_append_unichar(plain, (gunichar)code);
            name += 2 + length;
        } else {
            g_string_append_c(plain, *name++);
        }
    }
    return g_string_chunk_insert(reader->file->strings, plain->str);
}

bool read_banked_symbols(struct reader *reader)
{
    bool sdcc = false;
    while (reader_next(reader)) {
        if (is_comment(reader)) {
            if (reader_match(reader, ".*(rgblink|no\\$gmb)"))
                reader_allow_console(reader, "game_boy");
            sdcc |= reader_match(reader, ".*by makebin");
        } else if (reader_match(reader, BANKED NAME)) {
            struct label *label = add_banked(reader, unescape(reader, reader_text(reader, 3)),
                                             reader_hex(reader, 1), reader_hex(reader, 2));
            if (sdcc)
                take_as_sdcc(label);
        } else if (reader_match(reader, HEX NAME)) {
            add_constant(reader, reader_text(reader, 2));
        } else {
            return reader_refuse(reader, "BANK:ADDRESS NAME, as in 00:c000 wLives");
        }
    }
    allow_banked_consoles(reader);
    return true;
}

bool read_flat_symbols(struct reader *reader)
{
    allow_consoles(reader, (const char *const[]){"game_boy_advance", "nds", NULL});
    while (reader_next(reader)) {
        if (is_comment(reader))
            continue;
        if (!reader_match(reader, "([0-9a-f]{8})" NAME))
            return reader_refuse(reader, "ADDRESS NAME, as in 02000010 lives");
        struct label *label =
            reader_add(reader, reader_text(reader, 2), LABEL_BUS, reader_hex(reader, 1));
        if (label->name[0] == '.')
            label->omission = "a hint for the disassembler, not a name";
    }
    return true;
}

bool read_noice(struct reader *reader)
{
    allow_banked_consoles(reader);
    while (reader_next(reader)) {
        if (reader_match(reader, "DEF\\s+(\\S+)\\s+0x" HEX "$")) {
            uint32_t address = reader_hex(reader, 2);
            take_as_sdcc(
                add_banked(reader, reader_text(reader, 1), address >> 16, address & 0xffff));
        } else if (!reader_match(reader, ";|(LOAD|FILE|LINE|S?FUNC|ENDF|DEFS|ENDFILE)\\b")) {
            return reader_refuse(reader, "DEF NAME ADDRESS, as in DEF _lives 0xC000");
        }
    }
    return true;
}

bool read_vice(struct reader *reader)
{
    bool long_ram = false;
    while (reader_next(reader)) {
        if (is_comment(reader))
            continue;
        if (!reader_match(reader, "al\\s+(?:C:)?" HEX "\\s+\\.?(\\S+)$"))
            return reader_refuse(reader, "al ADDRESS .NAME, as in al 000010 .lives");
        uint32_t address = reader_hex(reader, 1);
        struct label *label =
            add_banked(reader, reader_text(reader, 2), address >> 16, address & 0xffff);
        /* The linker's own: __BSS_SIZE__ and the like. */
        if (g_str_has_prefix(label->name, "__") && g_str_has_suffix(label->name, "__"))
            label->omission = CONSTANT;
        else
            long_ram |= address >> 17 == 0x7e0000 >> 17;
    }
    reader_allow_console(reader, "super_nes");
    reader->file->any_6502 = !long_ram;
    if (!long_ram)
        allow_consoles(reader, (const char *const[]){"nes", "pc_engine", "atari_2600", "atari_7800",
                                                     "atari_lynx", "supervision", NULL});
    return true;
}

/* The head of a WLA-DX file names the ROM. */
static void take_wla_comment(struct reader *reader)
{
    static const struct {
        const char *pattern, *console;
    } roms[] = {
        {"; wla .*\\.gbc?\"", "game_boy"},          {"; wla .*\\.(sfc|smc)\"", "super_nes"},
        {"; wla .*\\.(sms|gg)\"", "master_system"}, {"; wla .*\\.nes\"", "nes"},
        {"; wla .*\\.pce\"", "pc_engine"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(roms); i++) {
        if (reader_match(reader, roms[i].pattern))
            reader_allow_console(reader, roms[i].console);
    }
}

static bool take_wla_label(struct reader *reader)
{
    if (!reader_match(reader, BANKED "\\s+(.+)"))
        return reader_refuse(reader, "BANK:ADDRESS NAME, as in 00:c000 lives");
    if (strcspn(reader->line->str, ":") == 4 && reader->file->consoles->len == 0)
        reader_allow_console(reader, "super_nes");
    add_banked(reader, reader_text(reader, 3), reader_hex(reader, 1), reader_hex(reader, 2));
    return true;
}

static bool take_wla_definition(struct reader *reader, GHashTable *sizes)
{
    if (!reader_match(reader, HEX "\\s+(.+)"))
        return reader_refuse(reader, "VALUE NAME, as in 00000003 START_LIVES");
    const char *name = reader_text(reader, 2);
    if (g_str_has_prefix(name, SIZE_PREFIX))
        g_hash_table_insert(sizes, (void *)(name + strlen(SIZE_PREFIX)),
                            GUINT_TO_POINTER(reader_hex(reader, 1)));
    else
        add_constant(reader, name);
    return true;
}

static bool take_wla_ram_section(struct reader *reader)
{
    if (!reader_match(reader, BANKED "\\s+([0-9a-f]{4})\\s+" HEX "\\s+(.+)"))
        return reader_refuse(reader, "BANK:OFFSET ADDRESS SIZE NAME");
    add_banked(reader, reader_text(reader, 5), reader_hex(reader, 1), reader_hex(reader, 3))->type =
        label_type_of_size(reader_hex(reader, 4));
    return true;
}

/* Other sections have lines that look like labels. */
bool read_wla(struct reader *reader)
{
    g_autoptr(GHashTable) sizes = g_hash_table_new(g_str_hash, g_str_equal);
    const char *section = "";
    bool ok = true;
    while (ok && reader_next(reader)) {
        if (is_comment(reader))
            take_wla_comment(reader);
        else if (reader->line->str[0] == '[' && reader_match(reader, "\\[(.*)\\]$"))
            section = reader_text(reader, 1);
        else if (strcmp(section, "labels") == 0)
            ok = take_wla_label(reader);
        else if (strcmp(section, "definitions") == 0)
            ok = take_wla_definition(reader, sizes);
        else if (strcmp(section, "ramsections") == 0)
            ok = take_wla_ram_section(reader);
    }
    for (unsigned i = 0; i < reader->file->labels->len; i++) {
        struct label *label = &g_array_index(reader->file->labels, struct label, i);
        unsigned size = GPOINTER_TO_UINT(g_hash_table_lookup(sizes, label->name));
        if (size > 0)
            label->type = label_type_of_size(size);
    }
    allow_banked_consoles(reader);
    return ok && (reader->file->labels->len > 0 ||
                  emu_fail(reader->err, EMU_INVALID,
                           "line 1 to %u hold sections, but no [labels] as WLA-DX writes them",
                           reader->number));
}
