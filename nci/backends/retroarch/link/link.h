/* The link to RetroArch: batches of commands in, their replies out.
 *
 * Whatever tasks ask at the same moment shares datagrams, and so a frame. Floods are paced to fit
 * RetroArch's queue and our receive buffers, and to let the game run in between. The loop's
 * urgent task goes first. */
#pragma once

#include "backends/retroarch/link/call.h"
#include "base/loop.h"
#include "base/net.h"

#define LINK_TOGETHER_LIMIT ((size_t)512 * 1024)

struct ra_link;

struct ra_link_batch {
    struct ra_link_call *calls;
    size_t count;
    bool together;   /* try to have all calls served in one poll; up to LINK_TOGETHER_LIMIT */
    int64_t send_by; /* if set, nothing leaves later than this */
    struct emu_series *series; /* if set, ra_link_run continues it */

    bool one_poll; /* out: all calls are known to have been served in one poll */
};

struct ra_link *ra_link_new(struct loop *loop, const struct sockaddr_in *address, int64_t timeout,
                            struct emu_error *err);

/* Called from a task, with no batch under way. */
WAITS void ra_link_free(struct ra_link *link);

/* Waits until every call is answered, sending again what gets lost. Not for hotkeys.
 * The replies to a batch of queries are all from one run of one game. */
WAITS bool ra_link_run(struct ra_link *link, struct ra_link_batch *batch, struct emu_error *err);

/* Sends the unanswered calls once, and waits for as long as replies may be expected. Missing
 * replies are no failure here. */
WAITS bool ra_link_try(struct ra_link *link, struct ra_link_batch *batch, struct emu_error *err);

/* Sends one datagram once. Waits the whole timeout for its first reply, and briefly for the rest.
 */
WAITS bool ra_link_once(struct ra_link *link, struct ra_link_batch *batch, struct emu_error *err);

/* A poll lasts for as long as datagrams keep coming. So that it ends, this holds back those of
 * other tasks until ra_link_release. With `drain` it also waits for the bulk transfers that have
 * left, and returns when the last of them was answered; otherwise 0. */
int64_t ra_link_hold(struct ra_link *link, bool drain);
void ra_link_release(struct ra_link *link);
bool ra_link_has_waiting(const struct ra_link *link);

/* Fails with EMU_TIMEOUT and the usual advice. */
bool ra_link_silent(const struct ra_link *link, struct emu_error *err);

/* The most that one read or write command should carry on this link. */
uint32_t ra_link_read_size(const struct ra_link *link);
uint32_t ra_link_write_size(const struct ra_link *link);
