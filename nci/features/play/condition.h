/* Stepping until a value passes a test. */
#pragma once

#include "features/game/running.h"

#define CONDITION_DEFAULT_FRAMES 600

struct condition;

/* "VALUE FILTER [within FRAMES]", as in "lives < 3" or "u8@0xC010 changed within 60". Any filter of
 * a search will do; those that compare do so with the value at condition_begin. */
struct condition *condition_parse(struct session *session, const char *text, struct emu_error *err);
void condition_free(struct condition *condition);

typedef struct condition condition_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(condition_t, condition_free)

/* Takes the starting value. Call it with the game paused, holding the action lock. */
bool condition_begin(struct condition *condition, bool *met, struct emu_error *err);

/* Fits struct play's after_frame. A pointer that leads nowhere yet does not meet the condition. */
bool condition_check(void *condition, bool *met, struct emu_error *err);

/* Pauses and steps, leaving the pad as it is, until the condition is met: at once if it is so
 * already. Fails with EMU_EXPIRED when the frames run out. */
bool condition_step_until(struct session *session, const char *text, uint32_t *frames,
                          struct emu_error *err);
