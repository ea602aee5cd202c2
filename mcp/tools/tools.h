/* The families of tools, one a file. toolbox.c says which a server offers. */
#pragma once

#include "features/value.h"
#include "tool.h"

extern const struct tool retroarch_tools[];
extern const char retroarch_instructions[];

extern const struct tool bizhawk_tools[];
extern const char bizhawk_instructions[];

extern const struct tool emulator_tools[];
extern const char emulator_instructions[];

extern const struct tool value_tools[];
extern const char value_instructions[];

extern const struct tool play_tools[];

extern const struct tool search_tools[];
extern const char search_instructions[];

extern const struct tool variable_tools[];

/* The argument that names values to read, and what adds them to the result's data. */
#define VALUES_ARG(description)                                                                    \
    {                                                                                              \
        "values", ARG_ARRAY, description, .min = 1, .max = VALUES_LIMIT,                           \
                                          .items = ITEMS(ARG_STRING)                               \
    }
bool tool_read_values(struct call *call);

/* Adds the picture to the result. */
bool tool_screenshot(struct call *call);
