/* A stored list of names and their values. Unchanging once loaded, so whoever holds a reference can
 * read it across waits, and on the worker. */
#pragma once

#include "features/store/store.h"

#define NAME_FILE_LIMIT ((size_t)64 * 1024 * 1024)

struct name_file {
    GString *text;      /* owns the strings */
    GPtrArray *names;   /* in the file's order */
    GHashTable *values; /* by name */
    GPtrArray *remarks; /* the lines that start with '#' */
    char *path;
    struct store_stamp stamp;
};

/* A missing file is an empty file. Blocks its thread. */
struct name_file *name_file_load(const char *path, const char *format, struct emu_error *err);
WAITS struct name_file *name_file_load_on_worker(struct loop *loop, const char *path,
                                                 const char *format, struct emu_error *err);

/* Whether it is what `path` holds now. */
bool name_file_is_current(const struct name_file *file, const char *path);

struct name_file *name_file_ref(struct name_file *file);
void name_file_unref(struct name_file *file);

typedef struct name_file name_file_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(name_file_t, name_file_unref)

/* A file is begun, given its rows, and stored in one step, which is for the worker. */
GString *name_file_begin(const char *format);
void name_file_add(GString *text, const char *name, const char *value);
bool name_file_store(GString *text, const char *path, struct emu_error *err);
