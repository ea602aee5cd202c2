/* DWARF's types as ours. What has no counterpart here becomes its bytes. */
#pragma once

#include "features/labels/formats/reader.h"

#include <elfutils/libdw.h>

struct dwarf_types;

struct dwarf_types *dwarf_types_new(struct reader *reader, bool big_endian);
void dwarf_types_free(struct dwarf_types *types);

/* Counts one step of work, and is false once a file has had its share. Entries can refer to each
 * other so that a small file takes for ever. */
bool dwarf_types_spend(struct dwarf_types *types);

/* The text of a variable's type, such as "enemy[8]", or NULL. The structs and enums that it names
 * are added to the reader's file. */
const char *dwarf_types_of(struct dwarf_types *types, Dwarf_Die *variable, unsigned *size);
