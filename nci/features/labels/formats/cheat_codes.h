/* The codes of cheat devices, as far as they name RAM. */
#pragma once

#include "features/labels/formats/reader.h"

/* Adds a label for each plain write to RAM in `code`, as the running console reads it, and one that
 * is left out for each other kind of part. */
void cheat_code_add(struct reader *reader, const char *name, const char *code);
