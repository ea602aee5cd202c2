/* A value bound to a game's memory.
 *
 * Pointers are followed across exchanges: each reads every pointer found so far and what the last
 * one led to. The value is settled, and of one frame, once an exchange finds them all unchanged. */
#pragma once

#include "features/session.h"
#include "model/value.h"

enum tracker_state {
    TRACKER_UNSETTLED,
    TRACKER_SETTLED,
    TRACKER_FAILED,
};

struct tracker {
    struct value value; /* with its orders and pointer sizes settled */
    bool writing;
    struct location hops[VALUE_POINTER_LIMIT + 1];
    unsigned known; /* how many of them */
    uint8_t pointers[VALUE_POINTER_LIMIT][4];
    uint8_t *bytes;

    enum tracker_state state;
    struct emu_error failure;
    unsigned first_access;
};

/* Sends nothing. With `writing`, read-only places are refused. Returns NULL on failure. */
struct tracker *tracker_new(struct session *session, const struct game *game, const char *text,
                            bool writing, struct emu_error *err);
void tracker_free(struct tracker *tracker);

typedef struct tracker tracker_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(tracker_t, tracker_free)

/* Appends its reads to an array of struct access; and takes their results, once that has run. */
void tracker_plan(struct tracker *tracker, GArray *accesses);
void tracker_digest(struct tracker *tracker, const struct game *game, const GArray *accesses);

/* Whether writing it takes a read first: for a pointer, or for the other bits of its byte. */
bool tracker_needs_reading(const struct tracker *tracker);

/* Appends the write of `bytes`, encoded for its type, which must outlive the exchange. A bit is
 * merged into its byte as last read, or as an earlier write in `accesses` has it. */
void tracker_plan_write(const struct tracker *tracker, uint8_t *bytes, GArray *accesses);

/* Reads until all are settled, pausing briefly if their pointers never rest. */
bool trackers_settle(struct game *game, const GPtrArray *trackers, struct emu_error *err);
