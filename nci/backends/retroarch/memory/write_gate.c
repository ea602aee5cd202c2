#include "backends/retroarch/memory/write_gate.h"

#include <errno.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#define WRITER_SEATS 32
#define CLOSED WRITER_SEATS /* the seat of whoever closes the gate */
#define RETRY (2 * MILLISECONDS)
/* Longer than moving the selection across all slots, and than the slowest write. */
#define PATIENCE (120 * SECONDS)

void ra_write_gate_init(struct ra_write_gate *gate, struct loop *loop,
                        const struct sockaddr_in *address)
{
    g_autofree char *endpoint = net_endpoint_key(address);
    *gate = (struct ra_write_gate){.loop = loop,
                                   .name = g_strconcat("emufs-writes-", endpoint, NULL),
                                   .writing = -1,
                                   .closed = -1};
}

void ra_write_gate_clear(struct ra_write_gate *gate)
{
    g_free(gate->name);
}

static struct sockaddr_un address_of(const struct ra_write_gate *gate, int seat)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    g_snprintf(address.sun_path + 1, sizeof address.sun_path - 1, "%s-%d", gate->name, seat);
    return address;
}

/* A socket bound to the first free seat of `first` to `last`; else -1, with errno set. */
static int take_seat(const struct ra_write_gate *gate, int first, int last)
{
    int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    for (int seat = first; fd >= 0 && seat <= last; seat++) {
        struct sockaddr_un address = address_of(gate, seat);
        if (bind(fd, (struct sockaddr *)&address, sizeof address) == 0)
            return fd;
    }
    int cause = errno;
    if (fd >= 0)
        close(fd);
    errno = cause;
    return -1;
}

/* Connecting sends nothing, and needs no second socket. */
static bool is_taken(const struct ra_write_gate *gate, int own_socket, int seat)
{
    struct sockaddr_un address = address_of(gate, seat);
    return connect(own_socket, (struct sockaddr *)&address, sizeof address) == 0 ||
           errno != ECONNREFUSED;
}

static bool wait_a_little(const struct ra_write_gate *gate, int64_t deadline, const char *holder,
                          struct emu_error *err)
{
    if (loop_now() > deadline)
        return emu_fail(err, EMU_BUSY, "%s has gone on for two minutes; stop it and try again",
                        holder);
    return task_sleep(gate->loop, RETRY, err);
}

bool ra_write_gate_enter(struct ra_write_gate *gate, struct emu_error *err)
{
    int64_t deadline = loop_now() + PATIENCE;
    do {
        if (gate->writers == 0)
            gate->writing = take_seat(gate, 0, WRITER_SEATS - 1);
        if (gate->writing < 0 && errno != EADDRINUSE)
            return emu_fail_errno(err, errno, "cannot take turns with other emufs programs");
        if (gate->writing < 0)
            continue;
        gate->writers++;
        if (!is_taken(gate, gate->writing, CLOSED))
            return true;
        ra_write_gate_leave(gate);
    } while (wait_a_little(gate, deadline, "a paused save or a change of slot", err));
    return false;
}

void ra_write_gate_leave(struct ra_write_gate *gate)
{
    if (--gate->writers > 0)
        return;
    close(gate->writing);
    gate->writing = -1;
}

bool ra_write_gate_close(struct ra_write_gate *gate, struct emu_error *err)
{
    int64_t deadline = loop_now() + PATIENCE;
    gate->closed = take_seat(gate, CLOSED, CLOSED);
    if (gate->closed < 0)
        return emu_fail_errno(err, errno, "cannot hold back the writes of emufs programs");
    for (int seat = 0; seat < WRITER_SEATS; seat++) {
        while (is_taken(gate, gate->closed, seat)) {
            if (!wait_a_little(gate, deadline, "a write to memory", err))
                return false;
        }
    }
    return true;
}

void ra_write_gate_open(struct ra_write_gate *gate)
{
    if (gate->closed >= 0)
        close(gate->closed);
    gate->closed = -1;
}
