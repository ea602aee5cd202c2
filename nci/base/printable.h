/* Making foreign bytes fit to print. */
#pragma once

#include <glib.h>

/* A copy that is valid UTF-8 and has a space for each control character. */
char *text_printable(const char *text);

/* A copy of valid UTF-8 `text` of at most `limit` (8 or more) bytes, cut in the middle. */
char *text_abridge(const char *text, size_t limit);
