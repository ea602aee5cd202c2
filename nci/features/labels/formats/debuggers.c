/* The label files of emulators' debuggers: Mesen's and FCEUX's. */
#include "features/labels/formats/reader.h"

#include <string.h>

#define NAMELESS "a comment with no name"
#define NES_RAM_AND_MIRRORS 0x2000

/* Mesen's memory types, in today's spelling and in those of Mesen 1 and Mesen-S. */
static const struct {
    const char *name, *old_name, *console;
    const char *region; /* NULL for the bus */
} memories[] = {
    {"NesInternalRam", "R", "nes", "wram"},
    {"NesSaveRam", "S", "nes", "sram"},
    {"NesWorkRam", "W", "nes", "sram"},
    {"NesPrgRom", "P", "nes", "rom"},
    {"NesMemory", "G", "nes", NULL},
    {"SnesWorkRam", "WORK", "super_nes", "wram"},
    {"SnesSaveRam", "SAVE", "super_nes", "sram"},
    {"SnesPrgRom", "PRG", "super_nes", "rom"},
    {"SnesRegister", "REG", "super_nes", NULL},
    {"GbWorkRam", "GBWRAM", "game_boy", "wram"},
    {"GbCartRam", "GBSRAM", "game_boy", "sram"},
    {"GbHighRam", "GBHRAM", "game_boy", "hram"},
    {"GbPrgRom", "GBPRG", "game_boy", "rom"},
    {"GameboyMemory", "GBREG", "game_boy", NULL},
    {"GbaExtWorkRam", "", "game_boy_advance", "ewram"},
    {"GbaIntWorkRam", "", "game_boy_advance", "iwram"},
    {"GbaSaveRam", "", "game_boy_advance", "sram"},
    {"GbaPrgRom", "", "game_boy_advance", "rom"},
    {"PceWorkRam", "", "pc_engine", "wram"},
    {"SmsWorkRam", "", "master_system", "wram"},
};

static void place_in_memory(struct reader *reader, struct label *label, const char *memory)
{
    for (size_t i = 0; i < G_N_ELEMENTS(memories); i++) {
        if (g_ascii_strcasecmp(memory, memories[i].name) != 0 &&
            g_ascii_strcasecmp(memory, memories[i].old_name) != 0)
            continue;
        reader_allow_console(reader, memories[i].console);
        label->console = memories[i].console;
        label->memory = memories[i].region;
        label->space = label->memory ? LABEL_REGION : LABEL_BUS;
        return;
    }
    label->omission = LABEL_UNREACHABLE;
}

bool read_mesen(struct reader *reader)
{
    while (reader_next(reader)) {
        if (strchr(";#", reader->line->str[0]))
            continue;
        if (!reader_match(reader, "(\\w+):([0-9a-f]{1,8})(?:-([0-9a-f]{1,8}))?:([^:]*)")) {
            reader_skip(reader, "TYPE:ADDRESS:NAME, as in NesInternalRam:0010:lives");
            continue;
        }
        uint32_t start = reader_hex(reader, 2);
        uint32_t last = *reader_text(reader, 3) ? reader_hex(reader, 3) : start;
        if (last < start) {
            reader_skip(reader, "a range that ends after its start");
            continue;
        }
        struct label *label = reader_add(reader, reader_text(reader, 4), LABEL_BUS, start);
        label->type = label_type_of_size((uint64_t)last - start + 1);
        place_in_memory(reader, label, reader_text(reader, 1));
        if (!*label->name)
            label->omission = NAMELESS;
    }
    return true;
}

bool read_fceux(struct reader *reader)
{
    reader_allow_console(reader, "nes");
    while (reader_next(reader)) {
        if (strchr("\\;#", reader->line->str[0]))
            continue;
        if (!reader_match(reader, "\\$([0-9a-f]{1,4})(?:/([0-9a-f]{1,4}))?#([^#]*)")) {
            reader_skip(reader, "$ADDRESS#NAME#COMMENT, as in $0010#lives#");
            continue;
        }
        struct label *label =
            reader_add(reader, reader_text(reader, 3), LABEL_BANKED, reader_hex(reader, 1));
        label->type = label_type_of_size(reader_hex(reader, 2));
        if (label->address < NES_RAM_AND_MIRRORS)
            label->space = LABEL_BUS;
        if (!*label->name)
            label->omission = NAMELESS;
    }
    return true;
}
