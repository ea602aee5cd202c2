/* How much other tasks may move while an action presses keys.
 *
 * An action takes several polls, one after the other, and each byte read makes a poll longer. So
 * meanwhile bulk transfers share a ration: enough for each to get its turn, and rare enough to
 * leave most polls to the action. That holds for the actions of our other processes too. */
#pragma once

#include "base/loop.h"
#include "base/net.h"

#include <sys/un.h>

/* Values, watches and freezes cost next to nothing, and must not miss a stepped frame. */
#define RATION_EXEMPT ((size_t)1024)

struct ra_ration {
    struct loop *loop;
    struct sockaddr_un name; /* of a socket that exists while any of our processes acts */
    int own;                 /* that socket, if it is ours; else -1 */
    int64_t acted;           /* when our action last sent or heard something */
    int64_t looked;          /* when we last looked for another process's */
    bool other_acts;
    int64_t issued; /* when the current ration began */
    size_t used;
};

void ra_ration_init(struct ra_ration *ration, struct loop *loop, const struct sockaddr_in *address);
void ra_ration_clear(struct ra_ration *ration);

/* Our action has sent or heard something. */
void ra_ration_note_action(struct ra_ration *ration);

/* Tells the other processes once our action has gone quiet. Returns when to be called again. */
int64_t ra_ration_expire(struct ra_ration *ration);

/* Whether a transfer of `size` bytes may go on now. `ahead` if it would leave just ahead of a
 * datagram of our action. */
bool ra_ration_allows(struct ra_ration *ration, size_t size, bool ahead);

/* Counts `sent` bytes of a transfer of `size`. */
void ra_ration_use(struct ra_ration *ration, size_t size, size_t sent);
