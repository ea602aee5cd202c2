/* A game's structs, enums and character tables: the user's own, which are stored texts, and those
 * that label files bring. The user's own hide those of the same name. */
#pragma once

#include "features/store/texts.h"
#include "model/definitions.h"

#define TYPES_LIMIT 1000 /* of the user's own, for one game */

/* For texts.h, by which they are written, renamed and removed. A mistake is refused by its line. */
extern const struct text_kind type_texts;

struct types *types_new(void);
void types_free(struct types *types);

/* What `name` means now. It stays good until the session ends. */
WAITS const struct definition *types_definition(struct session *session, const struct game *game,
                                                const char *name, struct emu_error *err);

/* The same for a caller that may not wait: a label file that has changed holds up the loop. */
const struct definition *types_definition_now(struct session *session, const struct game *game,
                                              const char *name, struct emu_error *err);

/* Any type of this game, such as "enemy[8]" or "str8:font". It can be kept as it is. */
WAITS bool types_parse(struct session *session, const struct game *game, const char *text,
                       struct type *type, struct emu_error *err);

/* All their names, sorted. */
WAITS GPtrArray *types_list(struct session *session, const struct game *game,
                            struct emu_error *err);

/* The text of one. Fails with EMU_NOT_FOUND. */
WAITS GBytes *types_read(struct session *session, const struct game *game, const char *name,
                         struct emu_error *err);

/* The same if a label file brought it, and none of the user's own hides it; else NULL. */
WAITS GBytes *types_imported(struct session *session, const struct game *game, const char *name);

/* Fails for such a one, which cannot be removed or renamed. */
WAITS bool types_check_own(struct session *session, const struct game *game, const char *name,
                           struct emu_error *err);

/* Fails if `start` has a mistake that no further line would mend. It need not find every one. */
WAITS bool types_check_start(struct session *session, const struct game *game, const char *name,
                             const GString *start, struct emu_error *err);
