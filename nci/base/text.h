/* Reading what people type. */
#pragma once

#include "base/error.h"
#include "base/printable.h"

#include <stdint.h>

/* A whole number: an optional sign, then decimal, 0x hex or $ hex. Blanks around it are ignored.
 * Fails with EMU_INVALID or EMU_RANGE; `what` names the number in the message. */
bool text_number(const char *text, const char *what, int64_t min, int64_t max, int64_t *number,
                 struct emu_error *err);

/* The byte that two hex digits at the start of `text` give; -1 if they are not there. */
int text_hex_byte(const char *text);

/* 1/0, on/off, true/false or yes/no in any case. Returns false for anything else. */
bool text_switch(const char *text, bool *on);

/* The length of the UTF-8 byte-order mark that `text` starts with, or 0. */
size_t text_mark_length(const char *text);

/* A file in UTF-8, UTF-16 or Latin-1, as UTF-8 with no mark and with line feeds. To be freed. */
char *text_decode(const char *data, size_t length, struct emu_error *err);

/* The non-empty runs of `text` between any of `separators`. Free with g_strfreev. */
char **text_words(const char *text, const char *separators);
