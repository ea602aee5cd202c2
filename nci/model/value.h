/* The syntax of values: NAME or TYPE@PLACE, where members and indexes may follow a name, as in
 * enemies[current].x. No I/O. */
#pragma once

#include "model/type.h"

#define VALUE_TEXT_LIMIT 1024
#define VALUE_NAME_LIMIT 128
#define VALUE_REFERENCE_LIMIT 255 /* a name with its members and indexes */
#define VALUE_POINTER_LIMIT 8
#define VALUE_INDEX_LIMIT 4 /* of those that are read from memory */
#define VALUES_LIMIT 1024   /* in one list */

enum place_base {
    PLACE_BUS,
    PLACE_REGION, /* or ram */
    PLACE_VARIABLE,
};

struct pointer_type {
    unsigned size; /* 0 is the console's */
    enum type_order order;
};

/* Start at offsets[0] of the base; then `depth` times, follow the pointer there and add the next
 * offset. */
struct place {
    enum place_base base;
    char name[VALUE_REFERENCE_LIMIT + 1];
    unsigned depth;
    int64_t offsets[VALUE_POINTER_LIMIT + 1];
    struct pointer_type pointers[VALUE_POINTER_LIMIT];
};

/* A number in memory, below `count`, that adds `stride` times itself to a place's offsets[level].
 */
struct value_index {
    unsigned level, stride, count;
    unsigned nested; /* how many of the indexes after this one are those of its own place */
    struct type type;
    struct place place;
};

struct value {
    bool typed; /* false for a bare name, whose variable gives the type */
    struct type type;
    struct place place;
    char needs[TYPE_NAME_LIMIT + 1]; /* the definition that its type still lacks, if any */
    unsigned index_count;            /* 0 until it is resolved */
    struct value_index indexes[VALUE_INDEX_LIMIT];
};

/* Whether it names no variable and no definition: see resolve.h. */
static inline bool value_is_resolved(const struct value *value)
{
    return value->place.base != PLACE_VARIABLE && !*value->needs;
}

/* `*path` starts with ".MEMBER" or "[INDEX]". Returns MEMBER or INDEX, to be freed, and moves past
 * it; NULL if the bracket is not closed. */
char *value_take_step(const char **path);

/* Whether it is written as TYPE@PLACE, rightly or not. */
bool value_has_type(const char *text);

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
