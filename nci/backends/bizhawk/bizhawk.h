/* The state of the BizHawk back end, and what its files share. */
#pragma once

#include "backends/bizhawk/link.h"
#include "backends/common/generations.h"

struct bz {
    struct loop *loop;
    char *where; /* HOST:PORT, as given */
    struct bz_link *link;
    struct generations generations;

    /* Space EMU_SPACE_DOMAINS + i is the domain with the ith name, in whichever game has one. */
    GPtrArray *domain_names;

    GByteArray *frozen; /* the list that the bridge has; NULL if that is in doubt */
    uint64_t frozen_in; /* for which generation */

    struct task_lock scratch; /* the bridge keeps one such file for each client */
};

/* Waits. */
bool bz_ask_info(struct bz *bz, struct bz_info *info, struct emu_error *err);

void bz_status_of(const struct bz_info *info, struct emu_status *status);

/* Runs a call of one operation whose result says no more than that it worked. Waits. */
bool bz_do(struct bz *bz, struct bz_call *call, struct emu_error *err);
