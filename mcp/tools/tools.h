/* The families of tools, one a file. toolbox.c says which a server offers. */
#pragma once

#include "tool.h"

extern const struct tool retroarch_tools[];
extern const char retroarch_instructions[];

extern const struct tool bizhawk_tools[];
extern const char bizhawk_instructions[];

extern const struct tool emulator_tools[];
extern const char emulator_instructions[];

/* Adds the picture to the result. */
bool tool_screenshot(struct call *call);
