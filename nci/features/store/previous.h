/* The variables of earlier builds that had a fixed address. They are not in use, since it may be
 * wrong now, and wait until the user defines a variable of that name or removes them. */
#pragma once

#include "features/store/name_file.h"

#define PREVIOUS_FORMAT "previous"

/* A reference to the list. Never waits, and so holds up the loop if the file has changed. */
struct name_file *previous_load(struct session *session, const struct game *game,
                                struct emu_error *err);

/* What `name` stood for, to be freed. Fails with EMU_NOT_FOUND. */
char *previous_get(struct session *session, const struct game *game, const char *name,
                   struct emu_error *err);

WAITS bool previous_remove(struct session *session, const char *name, struct emu_error *err);

/* The same with the store locked. A name that does not wait is no failure. */
WAITS bool previous_drop(struct session *session, const struct game *game, const char *name,
                         struct emu_error *err);
