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
};

struct filter {
    enum filter_kind kind;
    struct type type;
    double low, high;
    bool by_amount;
    double amount;
    size_t length;
    uint8_t pattern[FILTER_PATTERN_LIMIT], mask[FILTER_PATTERN_LIMIT];
};

/* "= N", "!= N", "< N", "<= N", "> N", ">= N", "N..M", "changed", "unchanged", "increased [N]",
 * "decreased [N]", "bytes 01 ?? 03" or "text WORD". `type` is a number type with its order settled.
 * A NaN or broken BCD passes no comparison of numbers; changed and unchanged go by the bits. */
bool filter_parse(const char *text, const struct type *type, struct filter *filter,
                  struct emu_error *err);
