/* The descriptors stay blocking, since others may share them: each is used only when poll says so,
 * and a write is no larger than what a pipe then takes at once. */
#include "transport.h"

#include "server.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <unistd.h>

/* With this much unsent, no more requests are taken. */
#define BACKLOG_LIMIT ((size_t)4 * 1024 * 1024)

/* After the end of input: for running calls to finish, and for a stalled reader to read on. */
#define GRACE (1 * SECONDS)

struct transport {
    struct loop *loop;
    int stop;
    struct task *reader, *writer, *watcher; /* the last two are NULL once they have ended */

    GQueue unsent;          /* of GString */
    size_t backlog, offset; /* bytes unsent; bytes sent of the first */
    bool closing;
    struct task_event changed;
};

static void queue_message(void *data, const char *message, bool optional)
{
    struct transport *transport = data;
    if (!transport->writer || (optional && transport->backlog >= BACKLOG_LIMIT))
        return;
    GString *line = g_string_append_c(g_string_new(message), '\n');
    g_queue_push_tail(&transport->unsent, line);
    transport->backlog += line->len;
    task_event_fire(&transport->changed);
}

static void free_line(void *line)
{
    g_string_free(line, TRUE);
}

static bool write_some(struct transport *transport)
{
    if (task_wait_fd(transport->loop, STDOUT_FILENO, POLLOUT, NEVER) != WAIT_READY)
        return false;
    const GString *line = g_queue_peek_head(&transport->unsent);
    ssize_t count = write(STDOUT_FILENO, line->str + transport->offset,
                          MIN(line->len - transport->offset, PIPE_BUF));
    if (count < 0)
        return errno == EAGAIN || errno == EINTR;

    transport->backlog -= (size_t)count;
    transport->offset += (size_t)count;
    if (transport->offset == line->len) {
        free_line(g_queue_pop_head(&transport->unsent));
        transport->offset = 0;
    }
    task_event_fire(&transport->changed);
    return true;
}

static void write_output(void *data)
{
    struct transport *transport = data;
    for (bool ok = true; ok && (transport->backlog > 0 || !transport->closing);) {
        ok = transport->backlog > 0
                 ? write_some(transport)
                 : task_event_wait(transport->loop, &transport->changed, -1, NEVER) == WAIT_READY;
    }
    if (!transport->closing)
        task_cancel(transport->reader);
    transport->writer = NULL;
    task_event_fire(&transport->changed);
}

static void watch_stop(void *data)
{
    struct transport *transport = data;
    if (task_wait_fd(transport->loop, transport->stop, POLLIN, NEVER) == WAIT_READY)
        task_cancel(transport->reader);
    transport->watcher = NULL;
    task_event_fire(&transport->changed);
}

/* False if we should stop instead: also when the client has hung up and reads nothing. */
static bool wait_for_room(struct transport *transport)
{
    while (transport->backlog >= BACKLOG_LIMIT) {
        enum wait_result result =
            task_event_wait(transport->loop, &transport->changed, -1, loop_now() + GRACE);
        struct pollfd input = {.fd = STDIN_FILENO, .events = POLLRDHUP};
        if (result == WAIT_CANCELLED || (result == WAIT_DEADLINE && poll(&input, 1, 0) > 0))
            return false;
    }
    return true;
}

static void read_input(struct transport *transport, struct server *server)
{
    char bytes[16384];
    while (task_wait_fd(transport->loop, STDIN_FILENO, POLLIN, NEVER) == WAIT_READY) {
        ssize_t count = read(STDIN_FILENO, bytes, sizeof bytes);
        if (count == 0)
            server_feed(server, "\n", 1); /* the last line may lack its end */
        if (count == 0 || (count < 0 && errno != EAGAIN && errno != EINTR))
            return;
        for (ssize_t done = 0; done < count;) {
            if (!wait_for_room(transport))
                return;
            task_forbid_waits(transport->loop);
            done += (ssize_t)server_feed(server, bytes + done, (size_t)(count - done));
            task_allow_waits(transport->loop);
        }
    }
}

static void finish(struct transport *transport)
{
    transport->closing = true;
    task_event_fire(&transport->changed);
    if (transport->watcher)
        task_cancel(transport->watcher);

    task_shield(transport->loop);
    while (transport->writer || transport->watcher) {
        enum wait_result result =
            task_event_wait(transport->loop, &transport->changed, -1, loop_now() + GRACE);
        if (result == WAIT_DEADLINE && transport->writer)
            task_cancel(transport->writer);
    }
    task_unshield(transport->loop);
    g_queue_clear_full(&transport->unsent, free_line);
}

void transport_serve(const struct toolbox *toolbox, int stop)
{
    struct loop *loop = emu_loop(toolbox->emu);
    struct transport transport = {.loop = loop, .stop = stop, .reader = task_current(loop)};
    transport.writer = task_spawn(loop, write_output, &transport);
    transport.watcher = task_spawn(loop, watch_stop, &transport);

    struct server *server = server_new(toolbox, queue_message, &transport);
    read_input(&transport, server);
    server_close(server, loop_now() + GRACE);
    finish(&transport);
}
