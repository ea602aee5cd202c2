/* Values written again before every frame. They last until released, or until the game or this
 * process ends; a restart of the same game keeps them. */
#pragma once

#include "features/game/running.h"
#include "model/binding.h"

#define FREEZES_LIMIT 256
#define FREEZE_SIZE_LIMIT 16 /* bytes in one value */

struct freeze {
    char *value;             /* as it was given */
    char *text;              /* what it is held at */
    struct binding *binding; /* its `wanted` has that as bytes */
};

struct freezes *freezes_new(struct session *session);

/* After the sampler's end. */
void freezes_free(struct freezes *freezes);

/* Writes the value, and holds it from then on. An empty `text` holds what it has now. After a
 * failure, a freeze that it was to replace goes on. */
WAITS bool freeze_hold(struct session *session, const char *value, const char *text,
                       struct emu_error *err);

/* The same for what is written to a file: each line in turn, or all as one array or struct. */
WAITS bool freeze_hold_text(struct session *session, const char *value, const char *text,
                            struct emu_error *err);

/* No write leaves once this has returned. Fails with EMU_NOT_FOUND. */
WAITS bool freeze_release(struct session *session, const char *value, struct emu_error *err);

/* Binds the freezes to `game`, or ends them if it is another, without waiting for the next frame.
 */
void freezes_follow_game(struct session *session, struct game *game);

/* An array of struct freeze, in the order they were made; valid until the next wait. */
const GPtrArray *freeze_list(const struct session *session);
const struct freeze *freeze_find(const struct session *session, const char *value,
                                 struct emu_error *err);
