/* Character tables (.tbl): a game's own alphabet, from its bytes to text and back. No I/O.
 *
 * The text is one line of UTF-8 in which \n, \t, \s and \\ stand for a line break, a tab, a space
 * and a backslash, and \xNN for a byte of the game as it is. */
#pragma once

#include "base/error.h"

#include <stdint.h>

#define CHARSET_CODE_LIMIT 8   /* bytes of the game in one entry */
#define CHARSET_TEXT_LIMIT 256 /* bytes of text in one entry */

struct charset;

/* `text` is UTF-8. A failure names its line. */
struct charset *charset_parse(const char *text, struct emu_error *err);
void charset_free(struct charset *charset);

/* Whether a line of a table is no entry, and is meant as none. */
bool charset_skips(const char *line);

/* Up to the first code that ends a text. With `as_word`, it has no space and is never empty. */
void charset_format(const struct charset *charset, const uint8_t *bytes, size_t size, bool as_word,
                    GString *out);

/* Appends the fewest bytes that spell `text`, with no end. Fails for an unknown character. */
bool charset_encode(const struct charset *charset, const char *text, GByteArray *out,
                    struct emu_error *err);

/* The same into exactly `size` bytes: the rest is filled with the code that ends a text, or else
 * with spaces, or else with zeros if they stand for nothing. */
bool charset_encode_field(const struct charset *charset, const char *text, uint8_t *bytes,
                          size_t size, struct emu_error *err);
