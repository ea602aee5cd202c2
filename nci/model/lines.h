/* The text of a definition's file, as editors of many kinds and ages save it. No I/O. */
#pragma once

#include "base/error.h"

/* A file's bytes as UTF-8 with no mark; they may also be UTF-16, Shift-JIS or Windows-1252. */
char *lines_decode(const char *bytes, size_t size, struct emu_error *err);

/* The line that `*text` starts with, without its LF, CRLF or CR, to be freed. Moves past it. */
char *lines_take(const char **text);
