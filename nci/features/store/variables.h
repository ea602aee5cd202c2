/* Named values, stored for each game and shared by all our processes. The user's own hide those of
 * the same name from label files. */
#pragma once

#include "features/game/running.h"
#include "features/store/name_file.h"
#include "model/value.h"

#define VARIABLES_LIMIT 10000

struct variables *variables_new(void);
void variables_free(struct variables *variables);

/* The user's own; valid until the next wait or call. */
const struct name_file *variables_own(struct session *session, const struct game *game,
                                      struct emu_error *err);

/* Appends each name, to be freed. */
bool variables_list(struct session *session, const struct game *game, GPtrArray *names,
                    struct emu_error *err);

/* The text that `name` stands for, valid until the next wait or call. Fails with EMU_NOT_FOUND. */
const char *variables_get(struct session *session, const struct game *game, const char *name,
                          struct emu_error *err);

/* Parses `text` and replaces the variables in it: the result is typed, and names none. */
bool variables_resolve(struct session *session, const struct game *game, const char *text,
                       struct value *value, struct emu_error *err);

/* The value must have a place in the game. An existing name is EMU_EXISTS unless `replace`. */
bool variables_define(struct session *session, const char *name, const char *value, bool replace,
                      struct emu_error *err);
bool variables_remove(struct session *session, const char *name, struct emu_error *err);

/* Replaces any variable called `to`. */
bool variables_rename(struct session *session, const char *from, const char *to,
                      struct emu_error *err);
