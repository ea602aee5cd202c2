/* A command and what came of it. */
#pragma once

#include "backends/retroarch/link/wire.h"

struct ra_link_call {
    struct ra_wire_command command;
    bool optional; /* some releases ignore it: do not wait for its reply */
    void *into;    /* receives the bytes read, or the reply as a string; may be NULL */
    size_t room;   /* of `into`, for a string */

    bool answered;
    int64_t sent;    /* when the datagram left that was answered */
    int64_t held_to; /* when its reply came, if that was late; else 0 */
    enum ra_wire_fault fault;
    uint32_t count; /* bytes read or written */
};
