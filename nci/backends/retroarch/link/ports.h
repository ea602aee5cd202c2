/* Sockets whose source port has not been used lately.
 *
 * RetroArch's replies carry no request id, so a late or duplicated reply looks like a fresh one.
 * Each datagram therefore leaves from a port of its own, where only its own replies can arrive. */
#pragma once

#include "base/net.h"

#define PORTS_REMEMBERED 8192

/* All zeros is valid. */
struct ra_ports {
    uint8_t recent[65536 / 8];
    uint16_t history[PORTS_REMEMBERED];
    size_t oldest;
};

/* A non-blocking UDP socket connected to `address`, or -1 with errno set. */
int ra_ports_connect(struct ra_ports *ports, const struct sockaddr_in *address);
