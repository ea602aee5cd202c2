/* A tool's arguments as a table, from which both the advertised schema and its check derive. */
#pragma once

#include "base/json.h"

enum arg_type {
    ARG_INTEGER,
    ARG_INTEGER_OR_STRING, /* the tool reads the string; `min` and `max` bound the integer */
    ARG_INTEGER_OR_BOOLEAN,
    ARG_NUMBER, /* above 0, and at most `max` */
    ARG_NUMBER_OR_STRING,
    ARG_STRING,
    ARG_BOOLEAN,
    ARG_ARRAY,  /* of `items` */
    ARG_OBJECT, /* of `fields`, and nothing else */
    ARG_MAP,    /* from any names to `items` */
    ARG_DATA,   /* a number, a string, or arrays and objects whose shape the tool checks */
};

/* A list of these ends with a NULL name. */
struct arg { /* NOLINT(clang-analyzer-optin.performance.Padding): ordered for reading */
    const char *name;
    enum arg_type type;
    const char *description; /* may be NULL */
    bool required;

    /* Bounds of an integer, or of the count of characters, items or members. A `max` of 0 is no
     * bound, except that an integer never exceeds JSON_EXACT_MAX. */
    int64_t min, max;

    const char *const *choices; /* the only strings allowed; ends with NULL */
    const char *fallback;       /* the default, as JSON text */
    const struct arg *items;    /* one, whose name is not used */
    const struct arg *fields;   /* a list */
};

#define ARGS(...) ((const struct arg[]){__VA_ARGS__, {0}})
#define ITEMS(...) (&(const struct arg){NULL, __VA_ARGS__})
#define CHOICES(...) ((const char *const[]){__VA_ARGS__, NULL})

/* The JSON Schema of an object with these `fields`, which may be NULL for none. */
cJSON *schema_describe(const struct arg *fields);

/* Fails, naming the argument, unless `object` fits. Adds the defaults that it lacks, at any depth.
 */
bool schema_check(const struct arg *fields, cJSON *object, struct emu_error *err);
