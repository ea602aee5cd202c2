#include "backends/retroarch/link/continuity.h"

#include "backends/retroarch/link/addresses.h"
#include "backends/retroarch/link/wire.h"
#include "base/loop.h"

#include <inttypes.h>
#include <sys/socket.h>
#include <unistd.h>

/* Well under the time that RetroArch takes to open its port, even with no window to set up. It is
 * measured between sendings, so the length of the way does not matter. */
#define LONGEST_GAP (40 * MILLISECONDS)
#define PROBE_INTERVAL (5 * MILLISECONDS)
/* Probes must not fill the queue of a RetroArch that has stalled. */
#define LONGEST_SILENCE (250 * MILLISECONDS)
/* What took longer, and far longer than usual, may have been held up across a restart. */
#define LATE (100 * MILLISECONDS)
#define REMEMBERED 8192

/* A probe asks for a setting that does not exist. The reply repeats its name, which holds when it
 * was sent and when it is due. */
#define PROBE_PREFIX "emufs_"

void ra_continuity_init(struct ra_continuity *continuity, const struct sockaddr_in *address,
                        struct ra_ports *ports)
{
    *continuity = (struct ra_continuity){
        .address = address, .ports = ports, .answered = ra_addresses_new(), .fd = -1};
}

static void stop_probing(struct ra_continuity *continuity)
{
    if (continuity->fd >= 0)
        close(continuity->fd);
    continuity->fd = -1;
}

void ra_continuity_clear(struct ra_continuity *continuity)
{
    stop_probing(continuity);
    g_array_unref(continuity->answered);
}

void ra_continuity_look(struct ra_continuity *continuity)
{
    struct net_listener listener = {0};
    if (net_is_loopback(continuity->address))
        net_find_udp_listener(ntohs(continuity->address->sin_port), &listener);
    if (continuity->socket_since && listener.inode == continuity->socket)
        return;

    continuity->socket = listener.inode;
    continuity->socket_since = loop_now();
    struct ra_process process = {.address = *continuity->address};
    ra_process_find(&process);
    continuity->direct = process.core && process.socket == listener.inode;
    ra_process_clear(&process);
}

int64_t ra_continuity_due(int64_t round_trip)
{
    return loop_now() + MAX(LATE, 3 * round_trip);
}

void ra_continuity_note(struct ra_continuity *continuity, int64_t sent, int64_t due)
{
    continuity->last_heard = loop_now();
    if (loop_now() > due)
        return;
    if (continuity->answered->len >= 2 * REMEMBERED)
        g_array_remove_range(continuity->answered, 0, REMEMBERED);
    ra_addresses_add(continuity->answered, (uint64_t)sent);
}

void ra_continuity_want(struct ra_continuity *continuity, int64_t until)
{
    if (loop_now() > continuity->wanted_until + LONGEST_GAP)
        continuity->last_heard = loop_now();
    continuity->wanted_until = MAX(continuity->wanted_until, until);
}

static void take_replies(struct ra_continuity *continuity)
{
    char text[128];
    ssize_t length;
    while (continuity->fd >= 0 && (length = recv(continuity->fd, text, sizeof text - 1, 0)) >= 0) {
        struct ra_wire_reply reply;
        text[length] = '\0';
        if (!ra_wire_parse(text, (size_t)length, &reply) || reply.verb != WIRE_SETTING ||
            !g_str_has_prefix(reply.name, PROBE_PREFIX))
            continue;
        char *rest;
        int64_t sent = g_ascii_strtoll(reply.name + sizeof PROBE_PREFIX - 1, &rest, 10);
        if (*rest == '_')
            ra_continuity_note(continuity, sent, g_ascii_strtoll(rest + 1, NULL, 10));
    }
}

/* A probe that cannot be sent leaves a gap like one that is lost. */
static void send_probe(const struct ra_continuity *continuity, int64_t round_trip)
{
    g_autofree char *name = g_strdup_printf(PROBE_PREFIX "%" PRId64 "_%" PRId64, loop_now(),
                                            ra_continuity_due(round_trip));
    struct ra_wire_datagram datagram = {0};
    if (ra_wire_append(&datagram, &(struct ra_wire_command){.verb = WIRE_SETTING, .text = name}))
        send(continuity->fd, datagram.bytes, datagram.length, 0);
}

int64_t ra_continuity_probe(struct ra_continuity *continuity, int64_t round_trip)
{
    int64_t now = loop_now();
    if (now < continuity->last_probe + PROBE_INTERVAL)
        return continuity->last_probe + PROBE_INTERVAL;
    take_replies(continuity);
    if (continuity->direct || now > continuity->wanted_until + LONGEST_SILENCE) {
        stop_probing(continuity);
        return NEVER;
    }

    /* The socket stays for the replies that are still to come. */
    if (now > continuity->wanted_until)
        return continuity->fd < 0 ? NEVER : now + LONGEST_SILENCE;

    if (continuity->fd < 0)
        continuity->fd = ra_ports_connect(continuity->ports, continuity->address);
    if (continuity->fd >= 0 && now - continuity->last_heard < LONGEST_SILENCE + round_trip)
        send_probe(continuity, round_trip);
    continuity->last_probe = now;
    return now + PROBE_INTERVAL;
}

static bool is_chained(const GArray *answered, uint64_t first, uint64_t last)
{
    for (uint64_t at = first, next; last - at > LONGEST_GAP; at = next) {
        next = ra_addresses_after(answered, at);
        if (next - at > LONGEST_GAP)
            return false;
    }
    return true;
}

bool ra_continuity_holds(struct ra_continuity *continuity, int64_t first, int64_t last)
{
    if (last - first <= LONGEST_GAP)
        return true;
    take_replies(continuity);
    if (!continuity->direct && is_chained(continuity->answered, (uint64_t)first, (uint64_t)last))
        return true;
    ra_continuity_look(continuity);
    return continuity->direct && continuity->socket_since <= first;
}
