#include "features/labels/formats/cheat_codes.h"

#include <string.h>

#define SEPARATORS "+;, \t"
#define PLACEHOLDERS "XYZxyz?*" /* in a value, for the player to fill in */
#define NES_GENIE_LETTERS "APZLGITYEOXUKSVN"
#define ALL_LINES UINT32_MAX

enum verdict {
    PLAIN,
    EMPTY,
    GAME_GENIE,
    ENCRYPTED,
    NOT_RAM,
    NOT_PLAIN,
    UNKNOWN,
    VERDICTS
};

static const char *const omissions[VERDICTS] = {
    [EMPTY] = "a cheat with no code",
    [GAME_GENIE] = "a Game Genie code, which patches the ROM",
    [ENCRYPTED] = "an encrypted code",
    [NOT_RAM] = "a code for an address that is not RAM",
    [NOT_PLAIN] = "a code that is no plain write, or that depends on such a one",
    [UNKNOWN] = "not a code that is known for this console",
};

/* One line of a code, as a device takes it. */
struct part {
    uint32_t type, address, value;
    unsigned value_digits;

    unsigned size;
    bool banked;
    uint32_t governs; /* how many of the next lines depend on it */
    bool has_data;    /* those are its data, and no codes */
};

static bool within(uint32_t address, uint32_t first, uint32_t last)
{
    return address >= first && address <= last;
}

/* Type 01 writes to whichever bank is in, 8b to bank b of cartridge RAM, and 9b of work RAM. */
static enum verdict judge_game_boy(struct part *part)
{
    uint32_t address = part->address = GUINT16_SWAP_LE_BE((uint16_t)part->address);
    bool cartridge = within(part->type, 0x80, 0x8f);
    bool work = within(part->type, 0x90, 0x97);
    if (part->type != 0x01 && !cartridge && !work)
        return UNKNOWN;
    part->banked =
        (cartridge && within(address, 0xa000, 0xbfff)) || (work && within(address, 0xd000, 0xdfff));
    return within(address, 0x8000, 0xfe9f) || within(address, 0xff80, 0xfffe) ? PLAIN : NOT_RAM;
}

static enum verdict judge_nes(struct part *part)
{
    return part->address < 0x2000 || within(part->address, 0x6000, 0x7fff) ? PLAIN : NOT_RAM;
}

/* Work RAM, its mirror in the first bank, and where cartridges have their RAM, if any. */
static enum verdict judge_super_nes(struct part *part)
{
    uint32_t bank = part->address >> 16;
    uint32_t low = part->address & 0xffff;
    if (within(bank, 0x7e, 0x7f) || (bank % 0x80 == 0 && low < 0x2000))
        return PLAIN;
    if (within(bank, 0x70, 0x7d) && low < 0x8000)
        return PLAIN;
    return within(bank % 0x80, 0x20, 0x3f) && within(low, 0x6000, 0x7fff) ? PLAIN : NOT_RAM;
}

/* No word starts at an odd address, so 00VV there is a byte. */
static enum verdict judge_mega_drive(struct part *part)
{
    if (part->address < 0xff0000)
        return NOT_RAM;
    if (part->value_digits == 4 && part->address % 2 == 0)
        part->size = 2;
    return part->size == 2 || part->value <= UINT8_MAX ? PLAIN : UNKNOWN;
}

/* The last four bytes switch banks. */
static enum verdict judge_master_system(struct part *part)
{
    return within(part->address, 0xc000, 0xfffb) ? PLAIN : NOT_RAM;
}

/* An encrypted CodeBreaker code need not carry its type 9 line. What gives it away is a write that
 * no plain code would make. */
static enum verdict judge_game_boy_advance(struct part *part)
{
    switch (part->type) {
    case 0x3:
    case 0x8:
        break;
    case 0x9:
        return ENCRYPTED;
    case 0x4:
    case 0x5:
        part->governs = part->type == 0x4 ? 1 : ALL_LINES;
        part->has_data = true;
        return NOT_PLAIN;
    default:
        part->governs = part->type == 0x7 || part->type == 0xf || within(part->type, 0xa, 0xd);
        return NOT_PLAIN;
    }
    part->size = part->type == 0x8 ? 2 : 1;
    bool ram =
        within(part->address, 0x2000000, 0x203ffff) || within(part->address, 0x3000000, 0x3007fff);
    bool fits = part->size == 2 ? part->address % 2 == 0 : part->value <= UINT8_MAX;
    return ram && fits ? PLAIN : ENCRYPTED;
}

static enum verdict judge_write(struct part *part, unsigned size, uint32_t ram, uint32_t ram_size)
{
    bool inside = part->address < ram_size;
    part->size = size;
    part->address += ram;
    if (part->address % size != 0)
        return UNKNOWN;
    return inside ? PLAIN : NOT_RAM;
}

static enum verdict judge_playstation(struct part *part)
{
    uint32_t type = part->type;
    if (type == 0x30 || type == 0x80)
        return judge_write(part, type == 0x80 ? 2 : 1, 0, 0x200000);
    if (within(type, 0x10, 0x11) || within(type, 0x20, 0x21))
        return NOT_PLAIN;
    bool for_next = within(type, 0xd0, 0xd4) || within(type, 0xe0, 0xe3) || type == 0x50;
    part->governs = for_next ? 1 : ALL_LINES;
    return type == 0x34 || type == 0x74 || type == 0x84 ? ENCRYPTED : NOT_PLAIN;
}

/* A0 and A1 are 80 and 81 by way of the uncached mirror. */
static enum verdict judge_nintendo_64(struct part *part)
{
    uint32_t type = part->type;
    if (within(type, 0x80, 0x81) || within(type, 0xa0, 0xa1))
        return judge_write(part, 1 + type % 2, 0x80000000, 0x800000);
    part->governs = within(type, 0xd0, 0xdb) || type == 0x50;
    return NOT_PLAIN;
}

/* In a form, T, A and V are hex digits of the type, the address and the value. H is any hex digit,
 * G a letter or digit, and N a letter of the NES's Game Genie. A space is any run of separators, or
 * none, and _ is - or +. The rest stands for itself. */
static const struct device {
    const char *console;
    enum verdict (*judge)(struct part *part);
    bool has_programs; /* a line may give the next ones another meaning */
    const char *plain[5], *genie[4], *encrypted[3];
} devices[] = {
    {"game_boy", judge_game_boy, .plain = {"TTVVAAAA"}, .genie = {"GGG_GGG_GGG", "GGG_GGG"}},
    {"nes", judge_nes, .plain = {"AAAA:VV", "AAAA?HH:VV"}, .genie = {"NNNNNN", "NNNNNNNN"},
     .encrypted = {"HHHHHHHH"}},
    {"super_nes", judge_super_nes, .plain = {"AAAAAAVV", "AAAAAA:VV"}, .genie = {"GGGG-GGGG"}},
    {"mega_drive", judge_mega_drive, .plain = {"AAAAAA:VVVV", "AAAAAA:VV", "AAAAAA VVVV"},
     .genie = {"GGGG-GGGG"}},
    {"master_system", judge_master_system,
     .plain = {"00AA-AAVV", "00AAAAVV", "AAAA:VV", "00AAAA:VV"},
     .genie = {"GGG_GGG_GGG", "GGG_GGG"}},
    {"game_boy_advance", judge_game_boy_advance, true, .plain = {"TAAAAAAA VVVV", "TAAAAAAA:VVVV"},
     .encrypted = {"HHHHHHHH HHHHHHHH"}},
    {"playstation", judge_playstation, true, .plain = {"TTAA AAAA VVVV", "TTAAAAAA:VVVV"}},
    {"nintendo_64", judge_nintendo_64, true, .plain = {"TTAAAAAA VVVV", "TTAAAAAA:VVVV"}},
};

static bool take_character(char wanted, char c, struct part *part)
{
    uint32_t digit = (uint32_t)MAX(0, g_ascii_xdigit_value(c));
    switch (wanted) {
    case 'T':
        part->type = part->type << 4 | digit;
        return g_ascii_isxdigit(c);
    case 'A':
        part->address = part->address << 4 | digit;
        return g_ascii_isxdigit(c);
    case 'V':
        part->value = part->value << 4 | digit;
        part->value_digits++;
        return g_ascii_isxdigit(c) || strchr(PLACEHOLDERS, c);
    case 'H':
        return g_ascii_isxdigit(c);
    case 'G':
        return g_ascii_isalnum(c) || c == '?' || c == '*';
    case 'N':
        return strchr(NES_GENIE_LETTERS, g_ascii_toupper(c));
    case '_':
        return c == '-' || c == '+';
    default:
        return c == wanted;
    }
}

/* If the text starts with a whole part of that form, moves past it. */
static bool take_form(const char *form, const char **text, struct part *part)
{
    const char *at = *text;
    *part = (struct part){.size = 1};
    for (; *form; form++) {
        if (*form == ' ')
            at += strspn(at, SEPARATORS);
        else if (!*at || !take_character(*form, *at++, part))
            return false;
    }
    if (*at && !strchr(SEPARATORS, *at))
        return false;
    *text = at;
    return true;
}

static bool take_any(const char *const *forms, const char **text, struct part *part)
{
    while (*forms && !take_form(*forms, text, part))
        forms++;
    return *forms != NULL;
}

static enum verdict take_part(const struct device *device, const char **text, struct part *part)
{
    if (take_any(device->plain, text, part))
        return device->judge(part);
    if (take_any(device->genie, text, part))
        return GAME_GENIE;
    if (take_any(device->encrypted, text, part))
        return ENCRYPTED;
    bool xploder = **text == '$';
    *text += strcspn(*text, SEPARATORS);
    *part = (struct part){.governs = device->has_programs ? ALL_LINES : 0};
    return xploder ? ENCRYPTED : UNKNOWN;
}

static void add_part(struct reader *reader, const char *name, const struct part *part)
{
    struct label *label =
        reader_add(reader, name, part->banked ? LABEL_BANKED : LABEL_BUS, part->address);
    label->bank = part->banked ? part->type % 16 : 0;
    label->type = label_type_of_size(part->size);
    label->ram_only = true;
}

/* Returns a bit for each verdict that was given. */
static unsigned add_parts(struct reader *reader, const struct device *device, const char *name,
                          const char *code)
{
    GArray *labels = reader->file->labels;
    unsigned before = labels->len;
    unsigned verdicts = 0;
    uint32_t governed = 0;
    bool is_data = false;
    while (*(code += strspn(code, SEPARATORS)) && !reader_is_full(reader)) {
        struct part part;
        enum verdict verdict = take_part(device, &code, &part);
        if (is_data || (governed > 0 && verdict == PLAIN))
            verdict = NOT_PLAIN;
        if (verdict == PLAIN)
            add_part(reader, name, &part);
        verdicts |= 1U << verdict;
        /* One encrypted line makes noise of them all. */
        if (verdict == ENCRYPTED && device->has_programs) {
            g_array_set_size(labels, before);
            return 1U << ENCRYPTED;
        }
        governed = MAX(governed - (governed > 0), is_data ? 0 : part.governs);
        is_data = governed > 0 && (is_data || part.has_data);
    }
    return verdicts ? verdicts : 1U << EMPTY;
}

void cheat_code_add(struct reader *reader, const char *name, const char *code)
{
    unsigned verdicts = 1U << (*code ? UNKNOWN : EMPTY);
    for (size_t i = 0; i < G_N_ELEMENTS(devices); i++) {
        if (reader_runs(reader, devices[i].console))
            verdicts = add_parts(reader, &devices[i], name, code);
    }
    for (unsigned verdict = PLAIN + 1; verdict < VERDICTS; verdict++) {
        if (verdicts & 1U << verdict)
            reader_add(reader, name, LABEL_BUS, 0)->omission = omissions[verdict];
    }
}
