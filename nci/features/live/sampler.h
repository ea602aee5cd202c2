/* One exchange a frame, shared by all watches and freezes. With none, nothing is sent. */
#pragma once

#include "features/session.h"

/* A watch, or the freezes. Its hooks must not join or leave, nor as a rule wait. */
struct ticker_client {
    /* Appends its accesses, writes first. `game` differs from the last time after a restart or a
     * change of game. */
    void (*plan)(struct ticker_client *client, struct game *game, GArray *accesses);
    /* Gets the same array back, done, and of one frame where the link allows. */
    void (*digest)(struct ticker_client *client, struct game *game, const GArray *accesses);
    /* There is no game, or the emulator has been silent for a while. */
    void (*lose)(struct ticker_client *client, const struct emu_error *cause);
    /* For the one client that writes, which goes first so that the others see what it wrote: runs
     * after each exchange, and may wait. */
    void (*follow_up)(struct ticker_client *client, struct game *game);
    bool idle; /* set by a hook: it has nothing more to do until it joins again */

    /* the ticker's own */
    bool planned;
    unsigned first, end;
};

struct ticker *ticker_new(struct session *session);
void ticker_free(struct ticker *ticker);

/* Joining again makes the ticker drop what the client planned for the exchange under way. */
void ticker_join(struct ticker *ticker, struct ticker_client *client);

/* Its hooks are not called again. The exchange under way does not touch the buffers that it gave.
 */
void ticker_leave(struct ticker *ticker, struct ticker_client *client);

/* Returns once the exchange under way, if any, is over. */
void ticker_drain(struct ticker *ticker);
