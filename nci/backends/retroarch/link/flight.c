#include "backends/retroarch/link/flight.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

struct waiter {
    void *owner;
    struct ra_link_call *call;
    unsigned command; /* index in flight->commands */
};

struct ra_flight_load ra_flight_load_of(const struct ra_link_call *call)
{
    return (struct ra_flight_load){ra_wire_size(&call->command), call->command.length};
}

struct ra_flight *ra_flight_new(void)
{
    struct ra_flight *flight = g_new(struct ra_flight, 1);
    *flight = (struct ra_flight){
        .commands = g_array_new(FALSE, FALSE, sizeof(struct ra_wire_command)),
        .waiters = g_array_new(FALSE, FALSE, sizeof(struct waiter)),
        .only_queries = true,
        .fd = -1,
    };
    return flight;
}

void ra_flight_free(struct ra_flight *flight)
{
    if (flight->fd >= 0)
        close(flight->fd);
    g_array_unref(flight->commands);
    g_array_unref(flight->waiters);
    g_free(flight);
}

bool ra_flight_has_room(const struct ra_flight *flight, struct ra_flight_load load,
                        size_t text_limit)
{
    return flight->load.text + load.text <= text_limit &&
           flight->load.data + load.data <= FLIGHT_READ_LIMIT;
}

bool ra_flight_add(struct ra_flight *flight, void *owner, struct ra_link_call *call)
{
    bool only_queries = flight->only_queries && ra_wire_is_query(&call->command);
    struct waiter waiter = {owner, call, 0};
    for (; waiter.command < flight->commands->len; waiter.command++) {
        struct ra_wire_command *twin =
            &g_array_index(flight->commands, struct ra_wire_command, waiter.command);
        if (!ra_wire_same_reply(twin, &call->command))
            continue;
        if (!only_queries)
            return false;
        twin->length = MAX(twin->length, call->command.length);
        break;
    }
    if (waiter.command == flight->commands->len)
        g_array_append_val(flight->commands, call->command);
    if (ra_wire_is_answered(&call->command))
        g_array_append_val(flight->waiters, waiter);

    struct ra_flight_load load = ra_flight_load_of(call);
    flight->load.text += load.text;
    flight->load.data += load.data;
    flight->only_queries = only_queries;
    return true;
}

int ra_flight_send(struct ra_flight *flight, int fd)
{
    struct ra_wire_datagram datagram;
    datagram.length = 0;
    flight->fd = fd;
    for (unsigned i = 0; i < flight->commands->len; i++) {
        struct ra_wire_command *command =
            &g_array_index(flight->commands, struct ra_wire_command, i);
        if (!ra_wire_append(&datagram, command))
            return EMSGSIZE;
    }
    flight->sent = flight->heard = loop_now();
    return send(fd, datagram.bytes, datagram.length, 0) < 0 ? errno : 0;
}

static void answer(struct ra_link_call *call, const struct ra_wire_reply *reply)
{
    call->answered = true;
    call->fault = reply->fault;
    call->count = MIN(reply->count, call->command.length);
    if (!call->into)
        return;
    if (call->room > 0) {
        size_t length = MIN(reply->body_length, call->room - 1);
        memcpy(call->into, reply->body, length);
        ((char *)call->into)[length] = '\0';
    } else {
        ra_wire_decode(reply, call->into, call->count);
    }
}

static void deliver(struct ra_flight *flight, const struct ra_wire_reply *reply)
{
    unsigned command = UINT_MAX;
    for (unsigned i = 0; i < flight->waiters->len;) {
        struct waiter *waiter = &g_array_index(flight->waiters, struct waiter, i);
        /* The call's own command is alive for as long as it waits; only the length may differ. */
        struct ra_wire_command asked = waiter->call->command;
        asked.length =
            g_array_index(flight->commands, struct ra_wire_command, waiter->command).length;
        if (!ra_wire_answers(reply, &asked)) {
            i++;
            continue;
        }
        flight->disordered |= flight->only_queries && waiter->command != flight->replies;
        command = waiter->command;
        waiter->call->sent = flight->sent;
        waiter->call->held_to = loop_now() > flight->due ? loop_now() : 0;
        answer(waiter->call, reply);
        g_array_remove_index(flight->waiters, i);
    }
    flight->replies++;
    if (command != UINT_MAX)
        flight->heard = loop_now();
}

int ra_flight_receive(struct ra_flight *flight, char *buffer, size_t size)
{
    for (;;) {
        ssize_t length = recv(flight->fd, buffer, size, 0);
        if (length < 0)
            return errno == EAGAIN ? 0 : errno;
        struct ra_wire_reply reply;
        if (ra_wire_parse(buffer, (size_t)length, &reply))
            deliver(flight, &reply);
    }
}

bool ra_flight_awaited(const struct ra_flight *flight, const void *owner)
{
    for (unsigned i = 0; i < flight->waiters->len; i++) {
        const struct waiter *waiter = &g_array_index(flight->waiters, struct waiter, i);
        if ((!owner || waiter->owner == owner) && !waiter->call->optional)
            return true;
    }
    return false;
}

void ra_flight_abandon(struct ra_flight *flight, const void *owner)
{
    for (unsigned i = flight->waiters->len; i-- > 0;) {
        if (g_array_index(flight->waiters, struct waiter, i).owner == owner)
            g_array_remove_index(flight->waiters, i);
    }
}
