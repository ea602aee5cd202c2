/* The syntax of values: NAME or TYPE@PLACE. No I/O. */
#pragma once

#include "model/type.h"

#define VALUE_TEXT_LIMIT 1024
#define VALUE_NAME_LIMIT 128
#define VALUE_POINTER_LIMIT 8
#define VALUES_LIMIT 1024 /* in one list */

enum place_base {
    PLACE_BUS,
    PLACE_REGION, /* or ram */
    PLACE_VARIABLE,
};

/* Start at offsets[0] of the base; then `depth` times, follow the pointer there and add the next
 * offset. */
struct place {
    enum place_base base;
    char name[VALUE_NAME_LIMIT + 1];
    unsigned depth;
    int64_t offsets[VALUE_POINTER_LIMIT + 1];
    struct type pointers[VALUE_POINTER_LIMIT]; /* a size of 0 is the console's */
};

struct value {
    bool typed; /* false for a bare name, whose variable gives the type */
    struct type type;
    struct place place;
};

bool value_parse(const char *text, struct value *value, struct emu_error *err);
bool place_parse(const char *text, struct place *place, struct emu_error *err);

/* Puts a variable's own value where `value` names it. */
bool value_substitute(struct value *value, const struct value *variable, struct emu_error *err);

/* Whether `name` can be a variable's, a snapshot's or a search's: one file name that cannot be
 * taken for a value's syntax. */
bool value_check_name(const char *name, struct emu_error *err);

/* A list of values is an array of these. */
struct listed_value {
    char *text; /* as it was given, for messages */
    struct value value;
};

GArray *value_list_new(void);

/* Parses `text`, and appends it. */
bool value_list_add(GArray *values, const char *text, struct emu_error *err);

/* "VALUE,VALUE..." */
GArray *value_list_parse(const char *text, struct emu_error *err);

static inline const struct listed_value *value_list_at(const GArray *values, unsigned index)
{
    return &g_array_index(values, struct listed_value, index);
}
