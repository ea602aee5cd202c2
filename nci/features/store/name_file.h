/* A stored list of names and their values. */
#pragma once

#include "features/store/store.h"

#define NAME_FILE_LIMIT ((size_t)64 * 1024 * 1024)

struct name_file {
    GString *text;      /* owns the strings */
    GPtrArray *names;   /* in the file's order */
    GHashTable *values; /* by name */
    GPtrArray *remarks; /* the lines that start with '#' */
    struct store_stamp stamp;
};

/* A missing file is an empty file. */
struct name_file *name_file_load(const char *path, const char *format, struct emu_error *err);
void name_file_free(struct name_file *file);

typedef struct name_file name_file_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(name_file_t, name_file_free)

/* A file is begun, given its rows, and stored in one step. */
GString *name_file_begin(const char *format);
void name_file_add(GString *text, const char *name, const char *value);
bool name_file_store(GString *text, const char *path, struct emu_error *err);
