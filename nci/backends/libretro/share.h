/* Where the programs that give one --share NAME meet: a socket in a folder that only we can enter.
 */
#pragma once

#include "base/loop.h"

struct lr_share {
    int folder;
    char socket[24]; /* its name there, which no other user's or machine's share has */
};

bool lr_share_open(struct lr_share *share, const char *name, struct emu_error *err);

/* Held while a keeper is looked for and started, and while one ends. Closing `folder` unlocks. */
WAITS bool lr_share_lock(struct lr_share *share, struct loop *loop, struct emu_error *err);
void lr_share_unlock(struct lr_share *share);

/* Each returns a descriptor, or -1 with errno set. The first two refuse another user's process. */
int lr_share_connect(const struct lr_share *share);
int lr_share_accept(int listener);
int lr_share_listen(const struct lr_share *share);

void lr_share_remove(const struct lr_share *share);
