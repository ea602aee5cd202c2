/* One emulator, followed from game to game. */
#pragma once

#include "features/game/memory.h"

struct session {
    struct emu *emu;
    struct game *game; /* the last one seen, or NULL */
    unsigned closings; /* how often a probe has found no game loaded */
    bool probing;
    struct task_event probed;
    struct task *prober; /* looks at a provisional game again, while others go on using it */
    /* May be NULL. Called with each new generation before anyone else gets it. It may wait, but not
     * for the running game. */
    void (*on_game)(struct session *session, const struct game *game);

    /* The other features' states. Each is opaque here, and used only by its own file. */
    struct variables *variables;
    struct stored_labels *labels;
    struct types *types;
    struct name_file *previous;
    char *names_warning; /* why this build lacks names that it should have, or NULL */
    struct task_lock storing;
    struct snapshot_store *snapshots;
    GHashTable *searches;
    GHashTable *pointer_scans;
    struct sampler *sampler;
    struct freezes *freezes;
    struct achievements *achievements;
    struct state_companion *state_companion;
    size_t watches, watched;
};

/* Waits for the prober, and lets go of the game. */
WAITS void session_drop_game(struct session *session);

/* A reference to the running game. The emulator is asked unless the back end vouches for it. */
WAITS struct game *session_game(struct session *session, struct emu_error *err);

/* The same, but the emulator is always asked. */
WAITS struct game *session_game_now(struct session *session, struct emu_error *err);

typedef bool game_fn(struct game *game, void *data, struct emu_error *err);

/* Runs `read` on the last game seen without asking first, which saves a frame, and again if that
 * turns out to have been replaced. `read` changes nothing, and uses memory.h, which notices. */
WAITS bool session_read(struct session *session, game_fn *read, void *data, struct emu_error *err);
