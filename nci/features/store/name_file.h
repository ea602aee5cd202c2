/* A stored list of names and their values. */
#pragma once

#include "features/store/store.h"

#define TABLE_FILE_LIMIT ((size_t)64 * 1024 * 1024)

struct table {
    GString *text;      /* owns the strings */
    GPtrArray *names;   /* in the file's order */
    GHashTable *values; /* by name */
    GPtrArray *remarks; /* the lines that start with '#' */
    struct store_stamp stamp;
};

/* A missing file is an empty table. */
struct table *table_load(const char *path, const char *format, struct emu_error *err);
void table_free(struct table *table);

typedef struct table table_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(table_t, table_free)

/* A file is begun, given its rows, and stored in one step. */
GString *table_begin(const char *format);
void table_add(GString *text, const char *name, const char *value);
bool table_store(GString *text, const char *path, struct emu_error *err);
