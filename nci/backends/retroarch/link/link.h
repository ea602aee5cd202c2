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

struct link;

struct link_batch {
    struct link_call *calls;
    size_t count;
    bool together;   /* try to have all calls served in one poll; up to LINK_TOGETHER_LIMIT */
    int64_t send_by; /* if set, nothing leaves later than this */
    struct emu_series *series; /* if set, link_run continues it */

    bool one_poll; /* out: all calls are known to have been served in one poll */
};

struct link *link_new(struct loop *loop, const struct sockaddr_in *address, int64_t timeout,
                      struct emu_error *err);

/* Called from a task, with no batch under way. */
void link_free(struct link *link);

/* Waits until every call is answered, sending again what gets lost. Not for hotkeys.
 * The replies to a batch of queries are all from one run of one game. */
bool link_run(struct link *link, struct link_batch *batch, struct emu_error *err);

/* Sends the unanswered calls once, and waits for as long as replies may be expected. Missing
 * replies are no failure here. */
bool link_try(struct link *link, struct link_batch *batch, struct emu_error *err);

/* Sends one datagram once. Waits the whole timeout for its first reply, and briefly for the rest.
 */
bool link_once(struct link *link, struct link_batch *batch, struct emu_error *err);

/* A poll lasts for as long as datagrams keep coming. So that it ends, this holds back those of
 * other tasks until link_release. With `drain` it also waits for the bulk transfers that have left,
 * and returns when the last of them was answered; otherwise 0. */
int64_t link_hold(struct link *link, bool drain);
void link_release(struct link *link);

/* Fails with EMU_TIMEOUT and the usual advice. */
bool link_silent(const struct link *link, struct emu_error *err);

/* The most that one read or write command should carry on this link. */
uint32_t link_read_size(const struct link *link);
uint32_t link_write_size(const struct link *link);
