/* One datagram and the calls that wait for its replies. Only the link uses this. */
#pragma once

#include "backends/retroarch/link/call.h"
#include "base/loop.h"

/* The replies to this much data, three characters a byte, fit a socket's receive buffer. */
#define FLIGHT_READ_LIMIT ((size_t)128 * 1024)

/* What a flight's calls cost. */
struct ra_flight_load {
    size_t text; /* in the datagram */
    size_t data; /* bytes read or written */
};

struct ra_flight {
    GArray *commands; /* as they will be sent; equal queries are sent once */
    GArray *waiters;
    struct ra_flight_load load;
    bool only_queries;
    bool urgent;

    int fd;
    int64_t sent, heard, patience;
    int64_t due; /* a later reply may have been held up across a restart */
    size_t replies;
    bool disordered; /* replies came twice or out of order: there is more than loopback between */
};

struct ra_flight_load ra_flight_load_of(const struct ra_link_call *call);

struct ra_flight *ra_flight_new(void);
void ra_flight_free(struct ra_flight *flight);

bool ra_flight_has_room(const struct ra_flight *flight, struct ra_flight_load load,
                        size_t text_limit);

/* False if the call's reply could be taken for another's in this flight. */
bool ra_flight_add(struct ra_flight *flight, void *owner, struct ra_link_call *call);

/* Sends from `fd`, which the flight now owns. Returns 0 or an errno. */
int ra_flight_send(struct ra_flight *flight, int fd);

/* Hands the replies that have come to their calls. Returns 0 or an errno. */
int ra_flight_receive(struct ra_flight *flight, char *buffer, size_t size);

/* Whether a call of `owner`, or with NULL of anyone, still needs a reply. */
bool ra_flight_awaited(const struct ra_flight *flight, const void *owner);

/* Lets go of the calls of `owner`. */
void ra_flight_abandon(struct ra_flight *flight, const void *owner);
