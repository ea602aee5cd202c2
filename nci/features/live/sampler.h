/* The standing list of all watched and frozen values, and the one task that serves it.
 *
 * The task hands the list to a back end that keeps one, and does the rest in one exchange a frame.
 * It works on references of its own, so clients may change or leave at any time. With an empty
 * list, nothing is sent. */
#pragma once

#include "features/game/running.h"

/* A watch, or the freezes. Its hooks do not wait, join or leave. */
struct sampler_client {
    /* Binds its values to another game, or to a new generation of the same one. */
    void (*bind)(struct sampler_client *client, struct game *game);
    /* Binds only the values that had no place, since a symbol file can come after its game. Returns
     * whether any has one now. It is called while `lacks_places`, which both hooks keep current. */
    bool (*bind_rest)(struct sampler_client *client, struct game *game);
    /* Appends a reference to each of its bindings. Those that have `wanted` are frozen. */
    void (*list)(struct sampler_client *client, GPtrArray *bindings);
    /* They have been read, in one frame where the link allows. May be NULL. */
    void (*sampled)(struct sampler_client *client);
    /* There is no game, or the emulator has been silent for a while. */
    void (*lose)(struct sampler_client *client, const struct emu_error *cause);

    bool lacks_places;
    bool listed; /* the sampler's own */
};

struct sampler *sampler_new(struct session *session);

/* Ends the task first. */
WAITS void sampler_free(struct sampler *sampler);

void sampler_join(struct sampler *sampler, struct sampler_client *client);

/* The time of a sample. */
struct sampler_moment {
    bool known;      /* not if an observed run was under way, whose observers get its frames */
    uint64_t frame;  /* as an observer is given it: see emulator/observers.h */
    uint64_t missed; /* samples that the emulator left out just before this one */
};

/* For a client's `sampled`. */
const struct sampler_moment *sampler_moment(const struct sampler *sampler);

/* Its hooks are not called again. */
void sampler_leave(struct sampler *sampler, struct sampler_client *client);

/* Has all clients bind to `game` now, unless they are bound to it. */
void sampler_follow(struct sampler *sampler, struct game *game);

/* Says that a client would now list other bindings. */
void sampler_change(struct sampler *sampler);

/* The same, and waits until the old list is out of use; that is not cancelled. Fails if the back
 * end did not take the new one, which is then offered again until it does. */
WAITS bool sampler_commit(struct sampler *sampler, struct emu_error *err);

/* Returns once an emulator that samples by itself has the list for the game that runs now, so that
 * the next frame is not missed. For after loading a game, or joining. */
WAITS void sampler_catch_up(struct sampler *sampler);
