/* The options that a core declares, and the values that --core-option gives them. */
#pragma once

#include "base/error.h"

struct retro_variable;

/* `given` is lines of KEY=VALUE. */
bool core_options_give(const char *given, struct emu_error *err);

void core_options_declare(const struct retro_variable *variables);

/* The given value if the core offers it, else the default. NULL if it declared no such option. */
const char *core_options_value(const char *key);

/* Once the core has declared them all: fails unless it offers each that was given. */
bool core_options_check(const char *core, struct emu_error *err);

/* Appends each key and its value, as texts. */
void core_options_put(GByteArray *out);
