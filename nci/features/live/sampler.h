/* One exchange a frame, shared by all watches and freezes. With none, nothing is sent. */
#pragma once

#include "features/game/running.h"

/* A watch, or the freezes. Its hooks must not join or leave, nor as a rule wait. */
struct sampler_client {
    /* Appends its accesses, writes first. `game` differs from the last time after a restart or a
     * change of game. */
    void (*plan)(struct sampler_client *client, struct game *game, GArray *accesses);
    /* Gets the same array back, done, and of one frame where the link allows. */
    void (*digest)(struct sampler_client *client, struct game *game, const GArray *accesses);
    /* There is no game, or the emulator has been silent for a while. */
    void (*lose)(struct sampler_client *client, const struct emu_error *cause);
    /* For the one client that writes, which goes first so that the others see what it wrote: runs
     * after each exchange, and may wait. */
    void (*follow_up)(struct sampler_client *client, struct game *game);
    bool idle; /* set by a hook: it has nothing more to do until it joins again */

    /* the sampler's own */
    bool planned;
    unsigned first, end;
};

struct sampler *sampler_new(struct session *session);
void sampler_free(struct sampler *sampler);

/* Joining again makes the sampler drop what the client planned for the exchange under way. */
void sampler_join(struct sampler *sampler, struct sampler_client *client);

/* Its hooks are not called again. The exchange under way does not touch the buffers that it gave.
 */
void sampler_leave(struct sampler *sampler, struct sampler_client *client);

/* Returns once the exchange under way, if any, is over. */
void sampler_drain(struct sampler *sampler);
