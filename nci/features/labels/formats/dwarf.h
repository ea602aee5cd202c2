/* What an ELF file's debugging information says of its variables, through libdw. */
#pragma once

#include "features/labels/formats/reader.h"

#include <gelf.h>

struct dwarf_variables;

/* NULL if the file has no such information, or none that can be used. */
struct dwarf_variables *dwarf_variables_read(struct reader *reader, Elf *elf, bool big_endian);
void dwarf_variables_free(struct dwarf_variables *variables);

/* Gives the reader's last label, which is that of `symbol`, its variable's type. If the source
 * calls the variable something else, that name is added too. */
void dwarf_variables_describe(struct dwarf_variables *variables, const GElf_Sym *symbol);
