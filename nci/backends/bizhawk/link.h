/* The connection to the bridge. It is made when needed, and any number of tasks share it. */
#pragma once

#include "backends/bizhawk/wire.h"
#include "base/loop.h"
#include "base/net.h"

struct bz_link;

/* One batch, and then its results. */
struct bz_call {
    GByteArray *batch;
    bool changes;     /* it must not run twice, so it is not sent again on a new connection */
    int64_t start_by; /* if set, a deadline for it to start, besides the timeout */
    int64_t runs_for; /* how long it may take once started, beyond the timeout */

    struct bz_bytes results; /* out: valid until the call is cleared */
    void *storage;
};

struct bz_call bz_call_new(bool changes);
void bz_call_clear(struct bz_call *call);
typedef struct bz_call bz_call;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(bz_call, bz_call_clear)

struct bz_link *bz_link_new(struct loop *loop, const struct sockaddr_in *address, int64_t timeout);
void bz_link_free(struct bz_link *link);

/* Waits for the results. A batch that has not started when this times out never will. */
bool bz_link_run(struct bz_link *link, struct bz_call *call, struct emu_error *err);

/* Sets the batch, or NULL, that each new connection sends first. Its results are ignored. */
void bz_link_set_preamble(struct bz_link *link, GByteArray *batch);
