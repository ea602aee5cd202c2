/* The label files that a game has taken in, as they are stored: each is one file of its names,
 * with its report and its own bytes as remarks. */
#pragma once

#include "features/game/running.h"
#include "features/store/name_file.h"

#define STORED_LABELS_LIMIT 64

struct stored_label_file {
    char *name;
    struct name_file *file;
};

struct stored_labels *stored_labels_new(void);
void stored_labels_free(struct stored_labels *labels);

/* A reference to an unchanging array of struct stored_label_file, sorted by name. One damaged file
 * fails all. */
WAITS GPtrArray *stored_labels_load(struct session *session, const struct game *game,
                                    struct emu_error *err);

/* The same for a caller that may not wait: a file that has changed holds up the loop. */
GPtrArray *stored_labels_load_now(struct session *session, const struct game *game,
                                  struct emu_error *err);

/* The one of `all` that has the variable, or NULL. */
const struct stored_label_file *stored_labels_holder(const GPtrArray *all, const char *variable);

/* The text of the struct or enum that one of `all` brought, to be unreferenced; else NULL. */
GBytes *stored_labels_type(const GPtrArray *all, const char *name);

/* Appends the names of those types, each once and to be freed. */
void stored_labels_type_names(const GPtrArray *all, GPtrArray *names);

/* Adds the types of one file to a table of names and texts, which frees both. */
void stored_labels_collect_types(const struct stored_label_file *stored, GHashTable *types);

/* Where the file of that name is stored, or would be. */
char *stored_labels_path(const struct game *game, const char *name, struct emu_error *err);

/* On the worker, with the store locked: stores `rows`, begun with stored_labels_begin. */
GString *stored_labels_begin(void);
void stored_labels_add_type(GString *rows, const char *name, const char *definition);
bool stored_labels_store(const char *path, GString *rows, const char *report, const GString *source,
                         struct emu_error *err);

/* Whether a file can have this name. */
bool stored_labels_check_name(const char *name, struct emu_error *err);

/* These read no file, so they also serve for a damaged one. */
WAITS bool stored_labels_list(struct session *session, GPtrArray *names, struct emu_error *err);
WAITS bool stored_labels_exists(struct session *session, const char *name, struct emu_error *err);
WAITS bool stored_labels_remove(struct session *session, const char *name, struct emu_error *err);

/* Append the file as it was given, and the reports of all. */
WAITS bool stored_labels_source(struct session *session, const char *name, GString *out,
                                struct emu_error *err);
WAITS bool stored_labels_report(struct session *session, GString *out, struct emu_error *err);
