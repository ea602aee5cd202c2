/* A variable that gives the label of its own name another type, as `moves` does with "u16@moves".
 * It is stored so, and is wherever the label is now. */
#pragma once

#include "features/store/name_file.h"

/* Whether `definition` is TYPE@`name`. */
bool following_is(const char *name, const char *definition);

/* The type of `definition` at the place of `other`, to be freed. */
char *following_retype(const char *definition, const char *other);

/* What the label `name` stood for when its file was removed, to be freed; else NULL. */
char *following_last_meaning(const struct game *game, const char *name);

/* With the store locked, before `labels` is removed: records those of its names that are followed
 * by one of `own`, so that such a variable stays where it is until the next import. */
WAITS bool following_keep(struct loop *loop, const struct game *game, const struct name_file *own,
                          const struct name_file *labels, struct emu_error *err);
