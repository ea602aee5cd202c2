#include "backends/retroarch/link/flight.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

struct waiter {
    void *owner;
    struct link_call *call;
    unsigned command; /* index in flight->commands */
};

struct flight_load flight_load_of(const struct link_call *call)
{
    return (struct flight_load){wire_size(&call->command), call->command.length};
}

struct flight *flight_new(void)
{
    struct flight *flight = g_new(struct flight, 1);
    *flight = (struct flight){
        .commands = g_array_new(FALSE, FALSE, sizeof(struct wire_command)),
        .waiters = g_array_new(FALSE, FALSE, sizeof(struct waiter)),
        .only_queries = true,
        .fd = -1,
    };
    return flight;
}

void flight_free(struct flight *flight)
{
    if (flight->fd >= 0)
        close(flight->fd);
    g_array_unref(flight->commands);
    g_array_unref(flight->waiters);
    g_free(flight);
}

bool flight_has_room(const struct flight *flight, struct flight_load load, size_t text_limit)
{
    return flight->load.text + load.text <= text_limit &&
           flight->load.data + load.data <= FLIGHT_READ_LIMIT;
}

bool flight_add(struct flight *flight, void *owner, struct link_call *call)
{
    bool only_queries = flight->only_queries && wire_is_query(&call->command);
    struct waiter waiter = {owner, call, 0};
    for (; waiter.command < flight->commands->len; waiter.command++) {
        struct wire_command *twin =
            &g_array_index(flight->commands, struct wire_command, waiter.command);
        if (!wire_same_reply(twin, &call->command))
            continue;
        if (!only_queries)
            return false;
        twin->length = MAX(twin->length, call->command.length);
        break;
    }
    if (waiter.command == flight->commands->len)
        g_array_append_val(flight->commands, call->command);
    if (wire_is_answered(&call->command))
        g_array_append_val(flight->waiters, waiter);

    struct flight_load load = flight_load_of(call);
    flight->load.text += load.text;
    flight->load.data += load.data;
    flight->only_queries = only_queries;
    return true;
}

int flight_send(struct flight *flight, int fd)
{
    struct wire_datagram datagram;
    datagram.length = 0;
    flight->fd = fd;
    for (unsigned i = 0; i < flight->commands->len; i++) {
        struct wire_command *command = &g_array_index(flight->commands, struct wire_command, i);
        if (!wire_append(&datagram, command))
            return EMSGSIZE;
    }
    flight->sent = flight->heard = loop_now();
    return send(fd, datagram.bytes, datagram.length, 0) < 0 ? errno : 0;
}

static void answer(struct link_call *call, const struct wire_reply *reply)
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
        wire_decode(reply, call->into, call->count);
    }
}

static void deliver(struct flight *flight, const struct wire_reply *reply)
{
    unsigned command = UINT_MAX;
    for (unsigned i = 0; i < flight->waiters->len;) {
        struct waiter *waiter = &g_array_index(flight->waiters, struct waiter, i);
        /* The call's own command is alive for as long as it waits; only the length may differ. */
        struct wire_command asked = waiter->call->command;
        asked.length = g_array_index(flight->commands, struct wire_command, waiter->command).length;
        if (!wire_answers(reply, &asked)) {
            i++;
            continue;
        }
        flight->disordered |= flight->only_queries && waiter->command != flight->replies;
        command = waiter->command;
        waiter->call->sent = flight->sent;
        answer(waiter->call, reply);
        g_array_remove_index(flight->waiters, i);
    }
    flight->replies++;
    if (command != UINT_MAX)
        flight->heard = loop_now();
}

int flight_receive(struct flight *flight, char *buffer, size_t size)
{
    for (;;) {
        ssize_t length = recv(flight->fd, buffer, size, 0);
        if (length < 0)
            return errno == EAGAIN ? 0 : errno;
        struct wire_reply reply;
        if (wire_parse(buffer, (size_t)length, &reply))
            deliver(flight, &reply);
    }
}

bool flight_awaited(const struct flight *flight, const void *owner)
{
    for (unsigned i = 0; i < flight->waiters->len; i++) {
        const struct waiter *waiter = &g_array_index(flight->waiters, struct waiter, i);
        if ((!owner || waiter->owner == owner) && !waiter->call->optional)
            return true;
    }
    return false;
}

void flight_abandon(struct flight *flight, const void *owner)
{
    for (unsigned i = flight->waiters->len; i-- > 0;) {
        if (g_array_index(flight->waiters, struct waiter, i).owner == owner)
            g_array_remove_index(flight->waiters, i);
    }
}
