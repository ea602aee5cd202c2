/* Evidence that datagrams sent at different times reached one run of one game.
 *
 * Replies do not say which run they are from, and memory access must not ask for the status. But
 * RetroArch opens its port anew for each game, and what is sent in between is never answered. Where
 * its process can be seen, an unchanged socket is the proof. Elsewhere the proof is a chain of
 * answered datagrams with no gap that a restart would fit into, which small probes keep up. */
#pragma once

#include "backends/retroarch/link/ports.h"
#include "backends/retroarch/setup/process.h"

struct ra_continuity {
    const struct sockaddr_in *address;
    struct ra_ports *ports;

    unsigned long socket; /* the inode of the command port when last looked at */
    int64_t socket_since; /* when that was first seen; 0 before any look */
    bool direct;          /* it is RetroArch's own, and not a tunnel's */

    GArray *answered; /* when each of the latest datagrams that got a reply was sent */
    int fd;           /* of the probes; -1 while none are wanted */
    int64_t wanted_until, last_probe, last_heard;
};

void ra_continuity_init(struct ra_continuity *continuity, const struct sockaddr_in *address,
                        struct ra_ports *ports);
void ra_continuity_clear(struct ra_continuity *continuity);

/* Looks at RetroArch's socket, which can vouch only for what is sent after its first sight. */
void ra_continuity_look(struct ra_continuity *continuity);

/* By when a datagram that is sent now must be answered, to count as having gone straight through.
 * It is settled at the sending, because late replies lengthen `round_trip`. */
int64_t ra_continuity_due(int64_t round_trip);

/* Counts a datagram that was sent at that time, and has just been answered, unless that is late. */
void ra_continuity_note(struct ra_continuity *continuity, int64_t sent, int64_t due);

/* Asks for evidence from now until then. */
void ra_continuity_want(struct ra_continuity *continuity, int64_t until);

/* Sends a probe if one is due, and returns when to be called again. */
int64_t ra_continuity_probe(struct ra_continuity *continuity, int64_t round_trip);

/* Whether the datagrams that were sent from `first` to `last`, and answered, reached one run. While
 * probes are under way, a no can still turn into a yes. */
bool ra_continuity_holds(struct ra_continuity *continuity, int64_t first, int64_t last);
