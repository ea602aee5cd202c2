/* Where an emulator is on the network. */
#pragma once

#include "base/error.h"

#include <netinet/in.h>

/* Resolves `host` to IPv4, the only family that the emulators listen on. May block on DNS, so it
 * belongs in start-up. */
bool net_resolve(const char *host, int port, struct sockaddr_in *address, struct emu_error *err);

bool net_is_loopback(const struct sockaddr_in *address);

/* "ADDRESS-PORT", the same for every spelling of one endpoint, and safe in a file name. */
char *net_endpoint_key(const struct sockaddr_in *address);

/* A UDP socket of this machine, as the kernel lists it. */
struct net_listener {
    unsigned long inode; /* differs each time the program opens its port anew */
};

bool net_find_udp_listener(int port, struct net_listener *listener);
