/* Tests on a value, for searches and stop conditions. No I/O. */
#pragma once

#include "model/type.h"

#define FILTER_PATTERN_LIMIT 64

enum filter_kind {
    FILTER_WITHIN, /* low to high, both included */
    FILTER_OUTSIDE,
    FILTER_CHANGED,
    FILTER_UNCHANGED,
    FILTER_INCREASED,
    FILTER_DECREASED,
    FILTER_PATTERN,
    FILTER_COMPARED, /* with its own earlier value */
    FILTER_RELATIVE,
};

enum filter_order {
    FILTER_LESS = 1 << 0,
    FILTER_EQUAL = 1 << 1,
    FILTER_GREATER = 1 << 2,
};

struct filter {
    enum filter_kind kind;
    struct type type;
    double low, high;
    bool by_amount;
    double least, most; /* the amount */
    unsigned orders;    /* those of enum filter_order that pass */
    bool with_first;    /* the earlier value is the first capture's, not the last one's */

    /* A pattern's bytes. Or a relative word's characters, each of which is compared with the one at
     * its `anchor`, which may be itself. */
    size_t length;
    uint8_t pattern[FILTER_PATTERN_LIMIT], mask[FILTER_PATTERN_LIMIT];
    uint8_t anchor[FILTER_PATTERN_LIMIT / 2];
};

/* "= N", "!= N", "< N", "<= N", "> N", ">= N", "N..M", "changed", "unchanged", "increased" and
 * "decreased" with N, N..M or nothing, "bytes 01 ?? 03" or "text WORD". `type` is a number type
 * with its order settled. A NaN or broken BCD passes no comparison of numbers; changed and
 * unchanged go by the bits. */
bool filter_parse(const char *text, const struct type *type, struct filter *filter,
                  struct emu_error *err);

/* The same and what only a search has: "OP previous", "OP first" and "relative WORD". `type` may
 * also be a strN:TABLE of up to FILTER_PATTERN_LIMIT bytes, through which "text" is then spelt. */
bool filter_parse_for_search(const char *text, const struct type *type, struct filter *filter,
                             struct emu_error *err);

/* Whether it compares with an earlier capture. */
bool filter_looks_back(const struct filter *filter);

/* The bytes of one character of a relative word. */
static inline unsigned filter_character_size(const struct filter *filter)
{
    return type_is_number(&filter->type) ? filter->type.size : 1;
}
