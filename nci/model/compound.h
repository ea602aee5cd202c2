/* Whole arrays and structs: as tables and as JSON, and back. No I/O. */
#pragma once

#include "base/json.h"
#include "model/type.h"

/* Of a value that is read or written whole. Its members can be used whatever its size. */
#define COMPOUND_SIZE_LIMIT (256U * 1024)
#define COMPOUND_COLUMNS_LIMIT 4096

bool compound_check_size(const struct type *type, struct emu_error *err);

/* Any value as lines, the last without its end. An array has a line for each row. Structs have a
 * header, and a line each with tabs between the members. */
void compound_format(const struct type *type, const uint8_t *bytes, GString *out);

/* Any value as a number, a string, or arrays and objects of those. */
cJSON *compound_json(const struct type *type, const uint8_t *bytes);

/* How many words type_format gives for it. */
size_t compound_words(const struct type *type);

/* Takes what compound_format, type_format or compound_json gives; an object may leave members out.
 * `mask` gets the bits that were given. Members that overlap must agree. */
bool compound_encode(const struct type *type, const char *text, uint8_t *bytes, uint8_t *mask,
                     struct emu_error *err);
