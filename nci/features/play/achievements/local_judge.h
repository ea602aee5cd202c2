/* A judge in our own process, for an emulator that has none: it is shown each frame that we step,
 * and samples of a game that plays. */
#pragma once

#include "features/game/running.h"
#include "model/achievements/judge.h"

struct local_judge *local_judge_new(struct session *session, judge_event_fn *on_event, void *data);
WAITS void local_judge_free(struct local_judge *local);

/* As judge_ask, and then arms what that left. Another generation starts with no rules. */
WAITS cJSON *local_judge_ask(struct local_judge *local, struct game *game, const cJSON *request,
                             struct emu_error *err);

WAITS bool local_judge_achieved(struct local_judge *local, const char *name, bool *met,
                                struct emu_error *err);

/* Looks at the game once, and evaluates a frame if it is playing. False if there was nothing to
 * look at, or no answer. */
WAITS bool local_judge_sample(struct local_judge *local);
