/* Named values, stored for each game and shared by all our processes. The user's own hide those of
 * the same name from label files, but may rest on them: see following.h. */
#pragma once

#include "features/game/running.h"
#include "features/store/name_file.h"
#include "model/resolve.h"

#define VARIABLES_FORMAT "variables"
#define VARIABLES_LIMIT 10000

struct variables *variables_new(void);
void variables_free(struct variables *variables);

/* A reference to the user's own. */
WAITS struct name_file *variables_own(struct session *session, const struct game *game,
                                      struct emu_error *err);

typedef void variable_fn(void *data, const char *name, const char *value);

/* Calls `fn` for each variable that there was when this began. */
WAITS bool variables_each(struct session *session, const struct game *game, variable_fn *fn,
                          void *data, struct emu_error *err);

/* The definition of `name`, to be freed. Fails with EMU_NOT_FOUND. */
WAITS char *variables_get(struct session *session, const struct game *game, const char *name,
                          struct emu_error *err);

/* Parses `text` and replaces the variables in it: the result is typed, and names none. It never
 * waits, and so holds up the loop if it has to load a file. */
bool variables_resolve(struct session *session, const struct game *game, const char *text,
                       struct value *value, struct emu_error *err);

/* The same for a parsed `value` and a caller that may wait. `text` only names it in a message. */
WAITS bool variables_substitute(struct session *session, const struct game *game, const char *text,
                                struct value *value, struct emu_error *err);

/* The value must have a place in the game. An existing name is EMU_EXISTS unless `replace`. */
WAITS bool variables_define(struct session *session, const char *name, const char *value,
                            bool replace, struct emu_error *err);
WAITS bool variables_remove(struct session *session, const char *name, struct emu_error *err);

/* Replaces any variable called `to`. */
WAITS bool variables_rename(struct session *session, const char *from, const char *to,
                            struct emu_error *err);

/* Removes the label file `name`. A variable that follows one of its labels stays where it is. */
WAITS bool variables_forget_labels(struct session *session, const char *name,
                                   struct emu_error *err);
