/* The text of conditions. No I/O of its own. */
#pragma once

#include "model/condition.h"

#define UNTIL_DEFAULT_FRAMES 600
#define UNTIL_TEXT_LIMIT 4096
#define UNTIL_TEST_LIMIT 64
#define UNTIL_DEPTH_LIMIT 16 /* of parentheses and nots */

/* What the words in a script or a condition stand for. The hooks may wait. */
struct play_scope {
    uint32_t frames; /* the most that one play may run */
    struct binding *(*bind)(void *data, const char *value, struct emu_error *err);
    /* Whether a test of the screen or of an achievement can be made. */
    bool (*allows)(void *data, const struct term *term, struct emu_error *err);
    void *data;
};

struct until {
    struct condition *condition; /* the caller's to free */
    bool has_within;
    uint32_t within;
};

/* "CONDITION [within FRAMES]", as in "lives < 3" or "a = 3 and not (b < c or d changed) within 60".
 */
bool until_parse(const struct play_scope *scope, const char *text, struct until *until,
                 struct emu_error *err);
