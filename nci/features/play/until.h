/* Running until a value passes a test. */
#pragma once

#include "features/game/running.h"
#include "model/frame_loop.h"

#define UNTIL_DEFAULT_FRAMES 600

struct until {
    char *text;
    struct game *game;
    GPtrArray *probes;
    struct condition *condition;
    bool has_within;
    uint32_t within;
};

/* "VALUE FILTER [within FRAMES]", as in "lives < 3" or "u8@0xC010 changed within 60". */
WAITS struct until *until_parse(struct session *session, const char *text, struct emu_error *err);
void until_free(struct until *until);

typedef struct until until_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(until_t, until_free)

/* Does `run`, and stops it once the condition is met: at once if it is so already. */
WAITS bool until_run(const struct until *until, struct run *run, struct emu_error *err);

/* The same with the pads as they are. Fails with EMU_EXPIRED after `within` frames. */
WAITS bool until_step(const struct until *until, uint32_t *frames, struct emu_error *err);
