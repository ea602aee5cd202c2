/* The judge: all the rules of one run of a game, evaluated once a frame.
 *
 * It is in the built-in emulator's own process, or else in ours. So requests and replies are JSON:
 *
 *   "do"      with                       reply
 *   take      ranges, rules
 *   list                                 rules: a summary of each; frame
 *   describe  name                       its summary, with achieved, its text and conditions
 *   presence                             text
 *   save                                 the progress
 *   restore   progress
 *
 * `take` replaces all rules. Each has key, stamp, kind, name, id, text, format and maybe set. One
 * whose key, stamp and text are as before keeps its progress. A condition has group, text, left,
 * hits, and maybe right, true, paused and target; left and right may have value, address and
 * indirect. */
#pragma once

#include "base/json.h"
#include "model/achievements/sight.h"

struct judge;

/* Gets a line of achievements/events, with its line feed. */
typedef void judge_event_fn(void *data, const char *line);

/* NULL in a build without librcheevos. */
struct judge *judge_new(sight_find_fn *find, judge_event_fn *on_event, void *data);
void judge_free(struct judge *judge);

/* Rules that it adds or cannot restore are left for judge_arm. */
cJSON *judge_ask(struct judge *judge, const cJSON *request, struct emu_error *err);

/* Leaves all rules for judge_arm, as after a reset. */
void judge_restart(struct judge *judge);

/* Starts afresh, from what memory holds now, the rules that were left for it. */
void judge_arm(struct judge *judge);

void judge_frame(struct judge *judge);

/* For memory that has to be fetched: reads what the next judge_arm or judge_frame will, and changes
 * nothing. Unless `all`, it leaves out the rules that read the same addresses in every frame. */
void judge_rehearse(struct judge *judge, bool all);

/* Frames have gone by unseen, or may have. */
void judge_doubt(struct judge *judge);

/* Whether the achievement has triggered. Fails with EMU_NOT_FOUND. */
bool judge_achieved(const struct judge *judge, const char *name, bool *met, struct emu_error *err);

/* What callers read and set directly. */
struct judge_status {
    uint64_t frame; /* that memory shows; the caller keeps it up to date */
    unsigned rules;
    bool unarmed; /* some are left for judge_arm */
};

struct judge_status *judge_status(struct judge *judge);
