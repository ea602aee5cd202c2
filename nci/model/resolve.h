/* From a value as it was written to one that names no variable, member or definition. */
#pragma once

#include "model/value.h"

#define VARIABLES_NESTING_LIMIT 8 /* variables that rest on each other */

/* Where names are looked up. The hooks may wait if the caller may. */
struct names {
    /* The text that a variable stands for, to be freed. Fails with EMU_NOT_FOUND. */
    char *(*variable)(void *data, const char *name, struct emu_error *err);
    const struct definition *(*definition)(void *data, const char *name, struct emu_error *err);
    void *data;
    const char *avoid; /* a variable that the value must not rest on; may be NULL */
};

/* `text` only names the value in a message. */
bool value_resolve(const struct names *names, const char *text, struct value *value,
                   struct emu_error *err);
