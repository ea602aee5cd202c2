/* The types of values: their names, and their bytes as text and back. No I/O. */
#pragma once

#include "base/error.h"

#include <stdint.h>

#define TYPE_SIZE_LIMIT 4096

enum type_kind {
    TYPE_UNSIGNED,
    TYPE_SIGNED,
    TYPE_FLOAT,
    TYPE_BCD,
    TYPE_BIT,
    TYPE_HEX,
    TYPE_STRING,
};

enum type_order {
    ORDER_CONSOLE,
    ORDER_LITTLE,
    ORDER_BIG,
};

struct type {
    enum type_kind kind;
    unsigned size; /* in bytes */
    unsigned bit;
    enum type_order order;
};

/* "u16be", "bit3", "str8" ..., in any case. */
bool type_parse(const char *text, struct type *type, struct emu_error *err);
char *type_name(const struct type *type);

bool type_is_number(const struct type *type);

/* The type with its order settled, which the functions below expect. */
struct type type_ordered(struct type type, bool console_is_big_endian);

/* The bytes of a number type as one integer, uninterpreted. */
uint32_t type_raw(const struct type *type, const uint8_t *bytes);

/* NaN for hex and str, and for BCD with a digit over 9. */
double type_number(const struct type *type, const uint8_t *bytes);

/* Numbers in decimal (broken BCD as 0x and its digits); hex as digits; str up to its first NUL,
 * with \xNN for what is not printable ASCII, and with `as_word` for spaces too. */
void type_format(const struct type *type, const uint8_t *bytes, bool as_word, GString *out);

/* A number that fits the type. */
bool type_parse_number(const struct type *type, const char *text, double *number,
                       struct emu_error *err);

/* The reverse of type_format. Only the bits of type_mask are to be written. */
bool type_encode(const struct type *type, const char *text, uint8_t *bytes, struct emu_error *err);
uint8_t type_mask(const struct type *type);
