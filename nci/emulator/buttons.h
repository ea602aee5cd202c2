/* The names of the pad's buttons. */
#pragma once

#include "emulator/types.h"

/* Names in any case, joined by blanks, '+' or ','. Nothing, or "-", is no button. */
bool buttons_parse(const char *text, uint16_t *buttons, struct emu_error *err);

/* The names joined by spaces. */
char *buttons_format(uint16_t buttons);
