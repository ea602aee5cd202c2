/* A value bound to a game's memory.
 *
 * Pointers and indexes are followed across exchanges: each reads every one found so far and what
 * the last one led to. The value is settled, and of one frame, once an exchange finds them all
 * unchanged. */
#pragma once

#include "model/access.h"
#include "model/value.h"

enum binding_state {
    BINDING_UNSETTLED,
    BINDING_SETTLED,
    BINDING_FAILED,
};

struct binding {
    struct memory_map *map;
    struct value value; /* with its orders and pointer sizes settled */
    uint8_t *bytes;     /* as last read */
    uint8_t *wanted;    /* what is to be written; NULL for a value that is only read */
    uint8_t *mask;      /* the bits of `wanted` that count */

    struct location hops[VALUE_POINTER_LIMIT + 1];
    unsigned known; /* how many of them */
    uint8_t pointers[VALUE_POINTER_LIMIT][4];
    struct binding *indexes[VALUE_INDEX_LIMIT]; /* as in `value`; NULL for one that is nested */

    enum binding_state state;
    struct emu_error failure;
    bool fresh; /* the last exchange that was planned for it has been digested */
    unsigned first_access;
};

/* `value` is resolved. With `writing`, read-only places are refused. */
struct binding *binding_new(struct memory_map *map, const struct value *value, bool writing,
                            struct emu_error *err);

/* The same value and `wanted`, with nothing read yet. */
struct binding *binding_copy(const struct binding *binding, struct emu_error *err);

struct binding *binding_ref(struct binding *binding);
void binding_unref(struct binding *binding);

typedef struct binding binding_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(binding_t, binding_unref)

/* An array that owns a reference to each binding in it. */
GPtrArray *bindings_new(void);

/* Appends its reads to an array of struct access; and takes their results, once that has run. */
void binding_plan(struct binding *binding, GArray *accesses);
void binding_digest(struct binding *binding, const GArray *accesses);

/* Whether its place goes by a pointer or an index in the game's memory. */
bool binding_moves(const struct binding *binding);

/* Sets `wanted` and `mask` from text: see type_encode and compound_encode. */
bool binding_want(struct binding *binding, const char *text, struct emu_error *err);

/* Whether it writes only some bits of a byte. */
bool binding_shares_bytes(const struct binding *binding);

/* Whether writing it takes a read first: for its place, or for the other bits of a byte. */
bool binding_needs_reading(const struct binding *binding);

/* Appends the writes of `wanted`: one, unless the mask has gaps. Bits are merged into their byte as
 * last read, or as an earlier write in `accesses` has it. */
void binding_plan_write(struct binding *binding, GArray *accesses);

/* Does the accesses in one exchange. */
typedef bool exchange_fn(void *data, struct access *accesses, size_t count, struct emu_error *err);

/* Reads until each binding is settled or has failed. EMU_TORN if their pointers never rest. */
bool bindings_follow(const GPtrArray *bindings, exchange_fn *exchange, void *data,
                     struct emu_error *err);
