/* One achievement, leaderboard or rich presence script, with its progress.
 *
 * Each has a runtime of librcheevos to itself, so that it can be armed, saved and disabled alone.
 * A frame in which it reads an address that cannot be reached is taken back, and counts for
 * nothing. */
#pragma once

#include "base/json.h"
#include "model/achievements/sight.h"
#include "model/achievements/syntax.h"

#include <rcheevos/rc_runtime_types.h>

/* After the types, which it would declare once more. */
#include <rcheevos/rc_runtime.h>

#define RULE_ID 1 /* what librcheevos knows it by */

struct rule {
    rc_runtime_t runtime;
    rc_trigger_t *trigger; /* an achievement's */
    rc_lboard_t *board;    /* a leaderboard's */
    enum rule_kind kind;

    bool armed;       /* it has seen memory, so it knows the last frame's values */
    bool approximate; /* frames may have gone by unseen */
    bool disabled;
    bool has_pointers, has_delta_behind_pointer;
    bool fired;           /* an achievement has triggered, or a leaderboard has been submitted */
    uint32_t unreachable; /* the address that disabled it */
    uint64_t frame;       /* when it fired */
    int submitted;

    GPtrArray *conditions;  /* all its rc_condition_t */
    uint32_t *hits;         /* theirs, before the frame that may be taken back */
    unsigned formulas_from; /* the index of the first that is of a value or a macro */

    int format; /* of a leaderboard's value */
    char *text;
};

/* NULL if librcheevos refuses the text. It starts unarmed. */
struct rule *rule_new(enum rule_kind kind, const char *text, const char *format);
void rule_free(struct rule *rule);

/* Starts it afresh from what memory holds now. */
void rule_arm(struct rule *rule, struct sight *sight);

/* Evaluates one frame of an armed rule, and returns the word for what happened, or NULL. */
const char *rule_frame(struct rule *rule, struct sight *sight, uint64_t frame);

/* Reads all that rule_arm or rule_frame would read now, and leaves the progress as it is. */
void rule_rehearse(struct rule *rule, struct sight *sight);

const char *rule_state(const struct rule *rule);

/* A leaderboard's value as its format shows it. To be freed. */
char *rule_value(const struct rule *rule, int value);

#define RULE_PRESENCE_LIMIT 65535

/* A script's text, to be freed, or NULL if it is longer than the limit. */
char *rule_presence(struct rule *rule, struct sight *sight);

/* The value of a leaderboard's attempt that is under way. */
int rule_running_value(const struct rule *rule);

/* Its progress as members of `saved`. After a failure the rule is unarmed. */
void rule_save(struct rule *rule, cJSON *saved);
bool rule_restore(struct rule *rule, const cJSON *saved);
