/* Playing a script, a condition or both: first checked whole, then run. */
#pragma once

#include "features/game/running.h"
#include "model/binding.h"

/* What it points to must outlive the play. Frames are counted from the play's start. */
struct play_request {
    const char *script; /* may be NULL: the pads then stay as they are */
    const char *until;  /* ends the play once it is true; may be NULL if there is a script */
    int player;         /* from 0: the pad of the buttons that name none */
    int64_t duration;   /* on the loop's clock; the play stops when it is over. 0 is no limit */

    /* Called at each `look`, with the game paused. It may wait, read and take pictures. False ends
     * the play with that failure. Without it, `look` does nothing. */
    bool (*on_look)(void *data, uint32_t frame, struct emu_error *err);

    /* A list made by model/value.h, or NULL. `on_row` gets a binding for each: at frame 0, and
     * after each frame that changed one. One that is NULL or not BINDING_SETTLED cannot be read
     * just now. It does not wait. */
    GArray *trace;
    void (*on_row)(void *data, uint32_t frame, struct binding *const *values);

    void *data;
};

struct play_outcome {
    uint32_t frames;  /* that have surely run, also after a failure */
    bool met;         /* the request's `until` came true */
    bool out_of_time; /* `duration` ended it */
    char where[200];  /* if a script ended early, its step: `line 1, step 3 ("a 9"), after 4 frames`
                       */
};

struct play;

/* Parses and checks everything, and changes nothing. On failure `*blamed`, which may be NULL, is
 * "script", "until", "trace" or NULL. */
WAITS struct play *play_new(struct session *session, const struct play_request *request,
                            const char **blamed, struct emu_error *err);
void play_free(struct play *play);

typedef struct play play_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(play_t, play_free)

/* How often `on_look` is called if the script runs to its end. */
uint32_t play_looks(const struct play *play);

/* Pauses and plays, once, under the action lock. A state may have been loaded since play_new. It is
 * no failure if the request's `until` stays false; a script's own that does is EMU_EXPIRED. */
WAITS bool play_run(struct play *play, struct play_outcome *outcome, struct emu_error *err);

/* Both at once, for a caller that only wants the frames. A condition that stays false is
 * EMU_EXPIRED. */
WAITS bool play_script(struct session *session, const char *text, uint32_t *frames,
                       struct emu_error *err);
WAITS bool play_until(struct session *session, const char *text, uint32_t *frames,
                      struct emu_error *err);
