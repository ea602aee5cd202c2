#include "backends/retroarch/link/ports.h"

#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

/* The usual cap. Never asking for more makes every machine behave alike. */
#define RECEIVE_BUFFER (208 * 1024)
#define TRIES 64

static bool is_recent(const struct ra_ports *ports, uint16_t port)
{
    return ports->recent[port / 8] & 1U << port % 8;
}

static void forget_oldest(struct ra_ports *ports)
{
    uint16_t port = ports->history[ports->oldest];
    ports->recent[port / 8] &= (uint8_t) ~(1U << port % 8);
    ports->history[ports->oldest] = 0;
    ports->oldest = (ports->oldest + 1) % PORTS_REMEMBERED;
}

static void remember(struct ra_ports *ports, uint16_t port)
{
    size_t newest = ports->oldest;
    forget_oldest(ports);
    ports->history[newest] = port;
    ports->recent[port / 8] |= (uint8_t)(1U << port % 8);
}

static int connect_any(const struct sockaddr_in *address, uint16_t *port)
{
    int fd = socket(AF_INET, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (fd < 0)
        return -1;
    int size = RECEIVE_BUFFER;
    struct sockaddr_in own = {0};
    socklen_t own_size = sizeof own;
    if (setsockopt(fd, SOL_SOCKET, SO_RCVBUF, &size, sizeof size) != 0 ||
        connect(fd, (const struct sockaddr *)address, sizeof *address) != 0 ||
        getsockname(fd, (struct sockaddr *)&own, &own_size) != 0) {
        int cause = errno;
        close(fd);
        errno = cause;
        return -1;
    }
    *port = own.sin_port;
    return fd;
}

int ra_ports_connect(struct ra_ports *ports, const struct sockaddr_in *address)
{
    for (unsigned tries = 1; tries <= PORTS_REMEMBERED; tries++) {
        uint16_t port = 0;
        int fd = connect_any(address, &port);
        if (fd < 0)
            return -1;
        /* RetroArch's port lies in the kernel's range: while it is free we could be given it, and
         * would then talk to ourselves. */
        if (port != address->sin_port && !is_recent(ports, port)) {
            remember(ports, port);
            return fd;
        }
        close(fd);
        /* A machine with a narrow range of ports has to reuse them sooner. */
        for (unsigned i = 0; tries % TRIES == 0 && i < PORTS_REMEMBERED / 16; i++)
            forget_oldest(ports);
    }
    errno = EADDRINUSE;
    return -1;
}
