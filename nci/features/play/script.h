/* The text of frame-exact input scripts. No I/O of its own. */
#pragma once

#include "features/play/until.h"
#include "model/frame_loop.h"

#define SCRIPT_TEXT_LIMIT ((size_t)2 * 1024 * 1024)
#define SCRIPT_UNTIL_LIMIT 1024  /* conditions, as written */
#define SCRIPT_VALUES_LIMIT 4096 /* in them all */

struct script {
    char *text;
    GArray *inputs;  /* struct run_input */
    GArray *sources; /* where each is in `text` */
    GPtrArray *conditions;
    unsigned pads;              /* as in struct run */
    uint16_t buttons[RUN_PADS]; /* all that it presses */
    uint32_t length;            /* in frames, if no condition comes true early */
    uint32_t looks;             /* UINT32_MAX if there are more */
};

/* Steps such as "right+a 30", "start" and "(a 1; - 1) 30"; see docs/scripts.md. `player`, from 0,
 * is the pad of the buttons that name none. */
struct script *script_parse(const struct play_scope *scope, const char *text, int player,
                            struct emu_error *err);
void script_free(struct script *script);

typedef struct script script_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(script_t, script_free)

/* A run at its start, valid as long as the script is. */
struct run script_as_run(const struct script *script);

/* Names the step that a run has come to, as in `line 1, step 2 ("a 9"), round 3`. To be freed. */
char *script_describe(const struct script *script, const struct run_place *at);

/* How much of `text` is whole lines with no group left open: what can be played before the rest has
 * arrived. */
size_t script_whole_length(const char *text);
