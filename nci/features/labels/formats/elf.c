/* Linked programs, through libelf: their symbols, with sizes and types. */
#include "features/labels/formats/dwarf.h"

#include <string.h>

#define EM_6502 6502 /* llvm-mos's number */
#define EM_ZILOG_80 220

static const struct {
    unsigned machine, order;
    const char *consoles[4];
} processors[] = {
    {EM_ARM, ELFDATA2LSB, {"game_boy_advance", "nds"}},
    {EM_68K, ELFDATA2MSB, {"mega_drive", "atari_jaguar"}},
    {EM_MIPS, ELFDATA2LSB, {"playstation", "playstation2", "playstation_portable"}},
    {EM_MIPS, ELFDATA2MSB, {"nintendo_64"}},
    {EM_PPC, ELFDATA2MSB, {"gamecube", "wii"}},
    {EM_SH, ELFDATA2LSB, {"dreamcast"}},
    {EM_ZILOG_80, ELFDATA2LSB, {"game_boy", "master_system"}},
    {EM_6502, ELFDATA2LSB, {"nes", "super_nes", "pc_engine"}},
};

struct program {
    struct reader *reader;
    Elf *elf;
    GElf_Ehdr header;
    Elf_Data *symbols;
    size_t names;                      /* the section that has theirs */
    struct dwarf_variables *variables; /* may be NULL */
};

static bool fail_damaged(struct reader *reader)
{
    return emu_fail(reader->err, EMU_INVALID, "this ELF file is damaged or cut short: %s",
                    elf_errmsg(-1));
}

static bool take_header(struct program *program)
{
    struct reader *reader = program->reader;
    const GElf_Ehdr *header = gelf_getehdr(program->elf, &program->header);
    if (!header)
        return fail_damaged(reader);
    if (header->e_type == ET_REL)
        return emu_fail(reader->err, EMU_INVALID,
                        "this ELF file is not linked, so it has no addresses yet");
    for (size_t i = 0; i < G_N_ELEMENTS(processors); i++) {
        if (processors[i].machine == header->e_machine &&
            processors[i].order == header->e_ident[EI_DATA])
            reader_allow_consoles(reader, processors[i].consoles);
    }
    return reader->file->consoles->len > 0 ||
           emu_fail(reader->err, EMU_INVALID,
                    "this ELF file is for a processor (number %u) that no known console has",
                    header->e_machine);
}

static bool find_symbols(struct program *program)
{
    for (Elf_Scn *section = NULL; (section = elf_nextscn(program->elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header))
            return fail_damaged(program->reader);
        if (header.sh_type != SHT_SYMTAB)
            continue;
        program->names = header.sh_link;
        program->symbols = elf_getdata(section, NULL);
        return program->symbols || fail_damaged(program->reader);
    }
    return emu_fail(program->reader->err, EMU_INVALID,
                    "this ELF file has no symbols: it was stripped, or is cut short");
}

/* Whether the symbol is of a section that is in memory while the program runs. */
static bool is_loaded(const struct program *program, const GElf_Sym *symbol)
{
    GElf_Shdr header;
    return symbol->st_shndx < SHN_LORESERVE &&
           gelf_getshdr(elf_getscn(program->elf, symbol->st_shndx), &header) &&
           header.sh_flags & SHF_ALLOC;
}

static void add_symbol(const struct program *program, const GElf_Sym *symbol)
{
    struct reader *reader = program->reader;
    const char *name = elf_strptr(program->elf, program->names, symbol->st_name);
    int kind = GELF_ST_TYPE(symbol->st_info);
    /* "$d" and ".L5" are the assembler's own marks. */
    if (!name || strchr("$.", *name) || symbol->st_shndx == SHN_UNDEF ||
        (kind != STT_OBJECT && kind != STT_FUNC && kind != STT_NOTYPE))
        return;
    uint32_t address = (uint32_t)symbol->st_value;
    /* The lowest bit says that the code is Thumb. */
    if (kind == STT_FUNC && program->header.e_machine == EM_ARM)
        address &= ~1U;
    struct label *label = reader_add_linked(reader, reader_keep_name(reader, name), address);
    label->type = label_type_of_size(symbol->st_size);
    if (!is_loaded(program, symbol))
        label->omission = READER_CONSTANT;
    else if (kind == STT_OBJECT && program->variables)
        dwarf_variables_describe(program->variables, symbol);
}

static void add_symbols(const struct program *program, bool local)
{
    struct reader *reader = program->reader;
    GElf_Sym symbol;
    for (int i = 0; !reader_is_full(reader) && gelf_getsym(program->symbols, i, &symbol); i++) {
        reader->number = (unsigned)i;
        if ((GELF_ST_BIND(symbol.st_info) == STB_LOCAL) == local)
            add_symbol(program, &symbol);
    }
}

static bool read_program(struct program *program)
{
    if (!take_header(program) || !find_symbols(program))
        return false;
    program->variables = dwarf_variables_read(program->reader, program->elf,
                                              program->header.e_ident[EI_DATA] == ELFDATA2MSB);
    if (program->variables)
        program->reader->file->format = "ELF with DWARF";
    /* Of a global and a static with one name, the global gets it. */
    add_symbols(program, false);
    add_symbols(program, true);
    g_clear_pointer(&program->variables, dwarf_variables_free);
    return true;
}

bool is_elf(const char *data, size_t length)
{
    return length >= SELFMAG && memcmp(data, ELFMAG, SELFMAG) == 0;
}

bool read_elf(struct reader *reader, const char *data, size_t length)
{
    reader->file->format = "ELF";
    reader->file->counted = "symbol";
    /* libelf may write to what it is given. */
    g_autofree char *image = g_memdup2(data, length);
    elf_version(EV_CURRENT);
    struct program program = {.reader = reader, .elf = elf_memory(image, length)};
    bool ok = program.elf ? read_program(&program) : fail_damaged(reader);
    elf_end(program.elf);
    return ok;
}
