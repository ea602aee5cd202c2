/* The label files that a game has taken in, as they are stored: each is one table of its names,
 * with its report and its own bytes as remarks. */
#pragma once

#include "features/session.h"
#include "features/store/name_file.h"

#define IMPORTS_LIMIT 64

struct import {
    char *name;
    struct table *table;
};

struct imports *imports_new(void);
void imports_free(struct imports *imports);

/* An array of struct import, sorted by name; valid until the next wait or call. One damaged file
 * fails all. */
const GPtrArray *imports_load(struct session *session, const struct game *game,
                              struct emu_error *err);

/* The one of `all` that has the variable, or NULL. */
const struct import *imports_holder(const GPtrArray *all, const char *variable);

/* With the store locked: stores `rows`, begun with imports_begin, replacing any of that name. */
GString *imports_begin(void);
bool imports_store(const struct game *game, const char *name, GString *rows, const char *report,
                   const GString *source, struct emu_error *err);

/* Whether a file can have this name. */
bool imports_check_name(const char *name, struct emu_error *err);

/* These wait, and read no file, so they also serve for a damaged one. */
bool imports_list(struct session *session, GPtrArray *names, struct emu_error *err);
bool imports_exists(struct session *session, const char *name, struct emu_error *err);
bool imports_remove(struct session *session, const char *name, struct emu_error *err);

/* Append the file as it was given, and the reports of all. They wait. */
bool imports_source(struct session *session, const char *name, GString *out, struct emu_error *err);
bool imports_report(struct session *session, GString *out, struct emu_error *err);
