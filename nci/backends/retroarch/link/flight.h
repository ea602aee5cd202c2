/* One datagram and the calls that wait for its replies. Only the link uses this. */
#pragma once

#include "backends/retroarch/link/call.h"
#include "base/loop.h"

/* The replies to this much data, three characters a byte, fit a socket's receive buffer. */
#define FLIGHT_READ_LIMIT ((size_t)128 * 1024)

/* What a flight's calls cost. */
struct flight_load {
    size_t text; /* in the datagram */
    size_t data; /* bytes read or written */
};

struct flight {
    GArray *commands; /* as they will be sent; equal queries are sent once */
    GArray *waiters;
    struct flight_load load;
    bool only_queries;
    bool urgent;

    int fd;
    int64_t sent, heard, patience;
    size_t replies;
    bool disordered; /* replies came twice or out of order: there is more than loopback between */
};

struct flight_load flight_load_of(const struct link_call *call);

struct flight *flight_new(void);
void flight_free(struct flight *flight);

bool flight_has_room(const struct flight *flight, struct flight_load load, size_t text_limit);

/* False if the call's reply could be taken for another's in this flight. */
bool flight_add(struct flight *flight, void *owner, struct link_call *call);

/* Sends from `fd`, which the flight now owns. Returns 0 or an errno. */
int flight_send(struct flight *flight, int fd);

/* Hands the replies that have come to their calls. Returns 0 or an errno. */
int flight_receive(struct flight *flight, char *buffer, size_t size);

/* Whether a call of `owner`, or with NULL of anyone, still needs a reply. */
bool flight_awaited(const struct flight *flight, const void *owner);

/* Lets go of the calls of `owner`. */
void flight_abandon(struct flight *flight, const void *owner);
