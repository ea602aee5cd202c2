/* The entry point to the features: one emulator, followed from game to game.
 *
 * Every function of this folder that takes an error waits, and must be called from a task. */
#pragma once

#include "features/game/memory.h"

struct session {
    struct emu *emu;
    struct game *game; /* the last one seen, or NULL */
    bool probing;
    struct task_event probed;

    /* Each is its own file's business. */
    struct variables *variables;
    struct stored_labels *labels;
    struct snapshot_store *snapshots;
    GHashTable *searches;
    struct sampler *sampler;
    struct freezes *freezes;
    size_t watches, watched;
};

/* As emu_open. Also fails, as a usage error, for an unknown --system. */
struct session *session_open(struct loop *loop, const struct emu_options *options,
                             struct emu_error *err);

/* Called from a task, after every watch is closed: ends the freezes, then as emu_close. */
void session_close(struct session *session);

/* A reference to the running game, as seen within the last ACCESS_TRUST. */
struct game *session_game(struct session *session, struct emu_error *err);

/* The same, but the emulator is always asked. */
struct game *session_game_now(struct session *session, struct emu_error *err);

typedef bool game_fn(struct game *game, void *data, struct emu_error *err);

/* Runs `read` on the last game seen without asking first, which saves a frame, and again if that
 * turns out to have been replaced. `read` changes nothing, and uses memory.h, which notices. */
bool session_read(struct session *session, game_fn *read, void *data, struct emu_error *err);
