/* What nm prints, with or without -S, and the lists made from it: SGDK's and pret's. */
#include "features/labels/formats/reader.h"

#include <string.h>

/* A 64-bit nm extends an address's sign. */
#define NUMBER "(?:0{8}|f{8})?([0-9a-f]{4,8})\\s+"
/* A demangled name has spaces. After a tab, -l adds the line of source; after a semicolon, people
 * add comments. */
#define NAME "\\s+([^\\t;]*[^\\s;])"

/* The file does not name its console, but few have memory in the same places. */
static void allow_consoles_by(struct reader *reader, uint32_t address)
{
    uint32_t top = address >> 24;
    if (top == 0x02 || top == 0x03 || top == 0x08)
        reader_allow_consoles(reader, (const char *const[]){"game_boy_advance", "nds", NULL});
    else if (top == 0x80 || top == 0xa0)
        reader_allow_consoles(reader, (const char *const[]){"playstation", "nintendo_64", NULL});
    else if ((address >> 16 & 0xff) == 0xff && (top == 0 || top >= 0xe0))
        reader_allow_console(reader, "mega_drive");
}

static void add_symbol(struct reader *reader, int kind_group, int size_group)
{
    uint32_t address = reader_hex(reader, 1);
    struct label *label = reader_add_linked(reader, reader_text(reader, 4), address);
    label->type = label_type_of_size(reader_hex(reader, size_group));
    /* Absolute, common (whose value is its size) and debugging symbols. */
    if (strchr("acn", g_ascii_tolower(*reader_text(reader, kind_group))))
        label->omission = READER_CONSTANT;
    else if (strchr(".$", label->name[0]))
        label->omission = READER_HINT;
    else
        allow_consoles_by(reader, address);
}

bool read_nm(struct reader *reader)
{
    while (reader_next(reader)) {
        if (reader_match(reader, NUMBER "([glwu!])\\s+([0-9a-f]{8})" NAME))
            add_symbol(reader, 2, 3);
        else if (reader_match(reader, NUMBER "(?:" NUMBER ")?([a-z?])" NAME))
            add_symbol(reader, 3, 2);
        else if (reader_match(reader, "[UWV]\\s+\\S"))
            reader->understood++; /* defined elsewhere */
        else if (!strchr(";#", reader->line->str[0]))
            reader_skip(reader, "ADDRESS [SIZE] KIND NAME, as in 02000010 B lives");
    }
    if (reader->file->consoles->len == 0)
        reader_allow_consoles(reader,
                              (const char *const[]){"game_boy", "master_system", "nes", "pc_engine",
                                                    "super_nes", "mega_drive", NULL});
    return reader->file->labels->len + reader->odd->len > 0 ||
           emu_fail(reader->err, EMU_INVALID, "line 1 to %u hold no symbol with an address",
                    reader->number);
}
