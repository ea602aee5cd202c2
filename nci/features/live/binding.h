/* A value bound to a game's memory.
 *
 * Pointers are followed across exchanges: each reads every pointer found so far and what the last
 * one led to. The value is settled, and of one frame, once an exchange finds them all unchanged. */
#pragma once

#include "features/game/running.h"
#include "model/value.h"

enum binding_state {
    BINDING_UNSETTLED,
    BINDING_SETTLED,
    BINDING_FAILED,
};

struct binding {
    struct value value; /* with its orders and pointer sizes settled */
    bool writing;
    struct location hops[VALUE_POINTER_LIMIT + 1];
    unsigned known; /* how many of them */
    uint8_t pointers[VALUE_POINTER_LIMIT][4];
    uint8_t *bytes;

    enum binding_state state;
    struct emu_error failure;
    unsigned first_access;
};

/* Sends nothing. With `writing`, read-only places are refused. Returns NULL on failure. */
struct binding *binding_new(struct session *session, const struct game *game, const char *text,
                            bool writing, struct emu_error *err);
/* The same for a caller that may wait: stored names are loaded without holding up the loop. */
WAITS struct binding *binding_load(struct session *session, const struct game *game,
                                   const char *text, bool writing, struct emu_error *err);
void binding_free(struct binding *binding);

typedef struct binding binding_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(binding_t, binding_free)

/* Appends its reads to an array of struct access; and takes their results, once that has run. */
void binding_plan(struct binding *binding, GArray *accesses);
void binding_digest(struct binding *binding, const struct game *game, const GArray *accesses);

/* Whether writing it takes a read first: for a pointer, or for the other bits of its byte. */
bool binding_needs_reading(const struct binding *binding);

/* Appends the write of `bytes`, encoded for its type, which must outlive the exchange. A bit is
 * merged into its byte as last read, or as an earlier write in `accesses` has it. */
void binding_plan_write(const struct binding *binding, uint8_t *bytes, GArray *accesses);

/* Reads until all are settled, pausing briefly if their pointers never rest. */
bool bindings_settle(struct game *game, const GPtrArray *bindings, struct emu_error *err);
