/* The types of values: their names, their parts, and their bytes as text and back. No I/O. */
#pragma once

#include "model/charset.h"

#define TYPE_SIZE_LIMIT 4096                    /* of hexN and strN */
#define TYPE_COMPOUND_LIMIT (16U * 1024 * 1024) /* bytes in an array or a struct */
#define TYPE_RANK_LIMIT 4                       /* an array's dimensions */
#define TYPE_NAME_LIMIT 128
#define TYPE_TABLE_SUFFIX ".tbl"
#define TYPE_DOS_TABLE_SUFFIX ".TBL"

enum type_kind {
    TYPE_UNSIGNED,
    TYPE_SIGNED,
    TYPE_FLOAT,
    TYPE_BCD,
    TYPE_BIT, /* one bit or several */
    TYPE_HEX,
    TYPE_STRING,
    TYPE_ARRAY,
    TYPE_STRUCT,
};

enum type_order {
    ORDER_CONSOLE,
    ORDER_LITTLE,
    ORDER_BIG,
};

/* Plain data. An enum has the kind of the number that it is stored as. An array is its innermost
 * element's type but for `kind`, `size` and the three members that are an array's own. */
struct type {
    enum type_kind kind;
    unsigned size; /* in bytes */
    unsigned bit;  /* the lowest */
    enum type_order order;
    uint8_t more_bits; /* how many above `bit` belong to it */
    bool is_signed;    /* of bits */
    bool in_hex;
    uint8_t fraction; /* the bits after the point */

    uint8_t rank;
    enum type_kind element_kind;
    unsigned counts[TYPE_RANK_LIMIT];

    /* Of a struct, an enum or text through a table. It lasts as long as the session. */
    const struct definition *definition;
};

struct member {
    char *name;
    unsigned offset;
    struct type type;
};

struct enum_word {
    int64_t number;
    char *text;
};

/* What a file of types/ says. Unchanging. */
struct definition {
    char *name;
    struct type type; /* what its name stands for; unused for a table */

    GArray *members;  /* a struct's */
    uint64_t weight;  /* see type_weight */
    uint64_t columns; /* see type_columns */
    unsigned depth;   /* of the structs within each other, with this one */

    GHashTable *by_number, *by_text; /* an enum's struct enum_word; of one number's, the first */

    struct charset *charset; /* a table's */
};

/* "u16be", "bits4-7", "str8", "s8[2][3]" ..., in any case: any type that names no definition. */
bool type_parse(const char *text, struct type *type, struct emu_error *err);

/* Any type. `name` gets the definition that it needs ("enemy", "font.tbl"), or is empty. With one,
 * the type is of no use until type_complete has been given that definition. */
bool type_parse_named(const char *text, struct type *type, char name[TYPE_NAME_LIMIT + 1],
                      struct emu_error *err);
bool type_complete(struct type *type, const struct definition *definition, struct emu_error *err);

/* Fails, saying that `text` is no type and which there are. */
bool type_refuse(const char *text, struct emu_error *err);

/* Whether a definition, and whether a member of a struct, can have this name. */
bool type_check_name(const char *name, struct emu_error *err);
bool type_check_member(const char *name, struct emu_error *err);

/* By either suffix. */
bool type_is_table_file(const char *path);

/* `name` with that suffix, in place of a table's if it has one. To be freed. */
char *type_table_name(const char *name, const char *suffix);

char *type_name(const struct type *type);

bool type_is_number(const struct type *type);

/* An array or a struct. */
bool type_is_compound(const struct type *type);

/* The type with its order settled, which the functions below expect. */
struct type type_ordered(struct type type, bool console_is_big_endian);

/* How many bits a number has, and how far apart two neighbours are: 1 but for fixed point. */
unsigned type_width(const struct type *type);
double type_step(const struct type *type);

/* The table of a strN:TABLE; else NULL. */
const struct charset *type_charset(const struct type *type);

/* What one index of an array gives, and what all of them give. Any other type is its own innermost.
 */
struct type type_element(const struct type *array);
struct type type_innermost(const struct type *type);

/* A struct's member, with the order that it has there. */
struct member type_member(const struct type *type, unsigned index);
bool type_find_member(const struct type *type, const char *name, struct member *member,
                      struct emu_error *err);

/* The bytes of all its parts, which is more than its size where members overlap; and the columns
 * that it takes in a table. Both stop growing at UINT32_MAX. */
uint64_t type_weight(const struct type *type);
uint64_t type_columns(const struct type *type);

/* Calls `fn` for each part that is no array or struct, in order, until that fails. */
typedef bool type_leaf_fn(void *data, const struct type *leaf, unsigned offset);
bool type_each_leaf(const struct type *type, unsigned offset, type_leaf_fn *fn, void *data);

/* The bytes of a number type as one integer, uninterpreted. */
uint32_t type_raw(const struct type *type, const uint8_t *bytes);

/* NaN for what is no number, and for BCD with a digit over 9. */
double type_number(const struct type *type, const uint8_t *bytes);

/* What an enum calls that number; NULL if it has no word for it, or the type is no enum. */
const char *type_word(const struct type *type, double number);

/* One line with no tab. Numbers in decimal (broken BCD as 0x and its digits), or as their enum's
 * word; hex as digits; str up to its first NUL, with \xNN for what is not printable ASCII, and with
 * `as_word` for spaces too. An array or a struct is its parts as words, between spaces. */
void type_format(const struct type *type, const uint8_t *bytes, bool as_word, GString *out);

/* The same for a part of an array or a struct. There a NaN shows its bits, as nan(0x7fc00000), so
 * that the whole can be written back unchanged. */
void type_format_part(const struct type *type, const uint8_t *bytes, bool as_word, GString *out);

/* The fewest digits that read back as the same 32-bit float. */
void type_format_float(double number, GString *out);

/* A number that fits the type, or a word of its enum. Fixed point is rounded to the nearest. */
bool type_parse_number(const struct type *type, const char *text, double *number,
                       struct emu_error *err);

/* The reverse of type_format, but for arrays and structs: see compound.h. Only the bits of
 * type_mask are to be written. */
bool type_encode(const struct type *type, const char *text, uint8_t *bytes, struct emu_error *err);
uint8_t type_mask(const struct type *type, unsigned byte);
