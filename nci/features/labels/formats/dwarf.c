#include "features/labels/formats/dwarf.h"

#include "features/labels/formats/dwarf_types.h"

#include <dwarf.h>
#include <string.h>

#define SCOPES_LIMIT 32
#define EXPANDED_LIMIT ((uint64_t)128 * 1024 * 1024) /* of compressed sections */

struct variable {
    Dwarf_Die die;
    const char *name;  /* its own */
    const char *scope; /* the function or namespace that it is in, or NULL */
};

struct dwarf_variables {
    struct reader *reader;
    Dwarf *dwarf;
    struct dwarf_types *types;
    GHashTable *by_address; /* arrays of struct variable */
    unsigned count;
};

/* libdw would open any file that .gnu_debugaltlink names, and expand sections to any size. */
static bool is_self_contained(Elf *elf)
{
    size_t names = 0;
    uint64_t expanded = 0;
    if (elf_getshdrstrndx(elf, &names) != 0)
        return false;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        GElf_Chdr compressed;
        const char *name =
            gelf_getshdr(section, &header) ? elf_strptr(elf, names, header.sh_name) : NULL;
        if (!name || strstr(name, "debugaltlink") || g_str_has_prefix(name, ".zdebug"))
            return false;
        if (gelf_getchdr(section, &compressed))
            expanded += MIN(compressed.ch_size, EXPANDED_LIMIT);
    }
    return expanded < EXPANDED_LIMIT;
}

/* Only a variable that stays in one place has one. clang may merge several into one block, and then
 * adds each one's offset. */
static bool address_of(Dwarf_Die *variable, Dwarf_Addr *address)
{
    Dwarf_Attribute location;
    Dwarf_Attribute indexed;
    Dwarf_Op *steps = NULL;
    size_t count = 0;
    if (!dwarf_attr(variable, DW_AT_location, &location) ||
        dwarf_getlocation(&location, &steps, &count) != 0 || count < 1 || count > 2)
        return false;
    if (steps->atom == DW_OP_addr)
        *address = steps->number;
    else if (steps->atom != DW_OP_addrx ||
             dwarf_getlocation_attr(&location, steps, &indexed) != 0 ||
             dwarf_formaddr(&indexed, address) != 0)
        return false;
    if (count == 1)
        return true;
    *address += steps[1].number;
    return steps[1].atom == DW_OP_plus_uconst;
}

static void add_variable(struct dwarf_variables *variables, Dwarf_Die *die, const char *scope)
{
    struct variable variable = {*die, dwarf_diename(die), scope};
    Dwarf_Addr address = 0;
    if (!variable.name || variables->count == LABELS_LIMIT || !address_of(die, &address))
        return;
    GArray *there = g_hash_table_lookup(variables->by_address, GUINT_TO_POINTER((uint32_t)address));
    if (!there) {
        there = g_array_new(FALSE, FALSE, sizeof variable);
        g_hash_table_insert(variables->by_address, GUINT_TO_POINTER((uint32_t)address), there);
    }
    g_array_append_val(there, variable);
    variables->count++;
}

/* NOLINTNEXTLINE(misc-no-recursion): to SCOPES_LIMIT */
static void add_scope(struct dwarf_variables *variables, Dwarf_Die *parent, const char *scope,
                      unsigned depth)
{
    Dwarf_Die die;
    for (bool more = depth < SCOPES_LIMIT && dwarf_child(parent, &die) == 0;
         more && dwarf_types_spend(variables->types); more = dwarf_siblingof(&die, &die) == 0) {
        int tag = dwarf_tag(&die);
        if (tag == DW_TAG_variable)
            add_variable(variables, &die, scope);
        else if (tag == DW_TAG_subprogram || tag == DW_TAG_namespace)
            add_scope(variables, &die, dwarf_diename(&die), depth + 1);
        else if (tag == DW_TAG_lexical_block)
            add_scope(variables, &die, scope, depth + 1);
    }
}

static void array_unref(void *array)
{
    g_array_unref(array);
}

struct dwarf_variables *dwarf_variables_read(struct reader *reader, Elf *elf, bool big_endian)
{
    Dwarf *dwarf = is_self_contained(elf) ? dwarf_begin_elf(elf, DWARF_C_READ, NULL) : NULL;
    if (!dwarf)
        return NULL;
    struct dwarf_variables *variables = g_new(struct dwarf_variables, 1);
    *variables = (struct dwarf_variables){.reader = reader,
                                          .dwarf = dwarf,
                                          .types = dwarf_types_new(reader, big_endian),
                                          .by_address =
                                              g_hash_table_new_full(NULL, NULL, NULL, array_unref)};
    Dwarf_Die top;
    for (Dwarf_CU *unit = NULL; dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &top, NULL) == 0;)
        add_scope(variables, &top, NULL, 0);
    return variables;
}

void dwarf_variables_free(struct dwarf_variables *variables)
{
    g_hash_table_unref(variables->by_address);
    dwarf_types_free(variables->types);
    dwarf_end(variables->dwarf);
    g_free(variables);
}

/* An address alone does not tell: overlays share theirs, and what the linker dropped is at 0. A
 * symbol's name is its variable's, with whatever the compiler added to keep it apart. */
static struct variable *find(struct dwarf_variables *variables, uint32_t address, const char *name)
{
    GArray *there = g_hash_table_lookup(variables->by_address, GUINT_TO_POINTER(address));
    struct variable *best = NULL;
    for (unsigned i = 0; there && i < there->len && dwarf_types_spend(variables->types); i++) {
        struct variable *variable = &g_array_index(there, struct variable, i);
        if (strcmp(name, variable->name) == 0)
            return variable;
        bool is_altered = strchr(name, '.') || name[0] == '_';
        if (is_altered && strstr(name, variable->name) &&
            (!best || strlen(variable->name) > strlen(best->name)))
            best = variable;
    }
    return best;
}

void dwarf_variables_describe(struct dwarf_variables *variables, const GElf_Sym *symbol)
{
    struct reader *reader = variables->reader;
    struct label *label = reader_label_at(reader, reader->file->labels->len - 1);
    struct variable *variable = find(variables, (uint32_t)symbol->st_value, label->name);
    unsigned size = 0;
    const char *type = variable ? dwarf_types_of(variables->types, &variable->die, &size) : NULL;
    /* An optimizer may have kept only a part of it. */
    if (!type || size != symbol->st_size)
        return;
    label->type = (struct type){.kind = TYPE_HEX, .size = size};
    label->type_text = type;

    struct label alias = *label;
    alias.name = reader_keep_name(reader, variable->name);
    if (variable->scope)
        alias.name =
            reader_keep(reader, "%s.%s", reader_keep_name(reader, variable->scope), alias.name);
    if (strcmp(alias.name, label->name) != 0)
        g_array_append_val(reader->file->labels, alias);
}
