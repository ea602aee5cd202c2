/* There is no task of the link's own: whichever caller wakes moves the bytes for all of them. */
#include "backends/bizhawk/link.h"

#include <arpa/inet.h>
#include <errno.h>
#include <netinet/tcp.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#define RECEIVE_SIZE (256U * 1024)
#define BACKLOG_LIMIT ((size_t)8 * 1024 * 1024)

/* BizHawk restarts the bridge when the ROM changes, which closes the port for a moment. */
#define RESTART_GRACE (250 * MILLISECONDS)
#define RECONNECT_EVERY (10 * MILLISECONDS)

/* Waits are for input only, so a full socket is tried again this often. */
#define SEND_EVERY (2 * MILLISECONDS)

enum state {
    CLOSED,
    GREETING,
    AWAITING_CLOCK,
    READY,
};

struct bz_link {
    struct loop *loop;
    struct sockaddr_in address;
    char *where;
    int64_t timeout;
    GByteArray *preamble;

    enum state state;
    int fd;
    uint64_t closings;
    struct emu_error why_closed;
    int64_t lost_at; /* when a working connection last closed */
    GByteArray *input, *output;
    int64_t clock_offset; /* the bridge's clock less ours, in milliseconds; never too high */

    uint32_t last_id;
    GHashTable *waiting; /* id -> struct bz_call, until its reply comes */
    struct task_event moved;
};

struct bz_call bz_call_new(bool changes)
{
    return (struct bz_call){.batch = g_byte_array_new(), .changes = changes};
}

void bz_call_clear(struct bz_call *call)
{
    g_byte_array_unref(call->batch);
    g_free(call->storage);
}

struct bz_link *bz_link_new(struct loop *loop, const struct sockaddr_in *address, int64_t timeout)
{
    char host[INET_ADDRSTRLEN] = "";
    inet_ntop(AF_INET, &address->sin_addr, host, sizeof host);
    struct bz_link *link = g_new(struct bz_link, 1);
    *link = (struct bz_link){
        .loop = loop,
        .address = *address,
        .where = g_strdup_printf("%s:%u", host, ntohs(address->sin_port)),
        .timeout = timeout,
        .fd = -1,
        .lost_at = loop_now() - RESTART_GRACE,
        .input = g_byte_array_new(),
        .output = g_byte_array_new(),
        .waiting = g_hash_table_new(NULL, NULL),
    };
    return link;
}

void bz_link_free(struct bz_link *link)
{
    if (link->fd >= 0)
        close(link->fd);
    bz_link_set_preamble(link, NULL);
    g_byte_array_unref(link->input);
    g_byte_array_unref(link->output);
    g_hash_table_unref(link->waiting);
    g_free(link->where);
    g_free(link);
}

void bz_link_set_preamble(struct bz_link *link, GByteArray *batch)
{
    if (link->preamble)
        g_byte_array_unref(link->preamble);
    link->preamble = batch ? g_byte_array_ref(batch) : NULL;
}

/* `why_closed` has been set. */
static void disconnect(struct bz_link *link)
{
    if (link->state == READY)
        link->lost_at = loop_now();
    if (link->fd >= 0)
        close(link->fd);
    link->fd = -1;
    link->state = CLOSED;
    link->closings++;
    g_byte_array_set_size(link->input, 0);
    g_byte_array_set_size(link->output, 0);
    task_event_fire(&link->moved);
}

/* `errnum` is 0 where the bridge closed the connection. */
static void lose(struct bz_link *link, int errnum)
{
    if (link->state == READY)
        emu_fail(&link->why_closed, EMU_REFUSED,
                 "the bridge at %s went away: BizHawk has quit, or changed its game", link->where);
    else if (errnum == 0 || errnum == ECONNRESET || errnum == EPIPE)
        emu_fail(&link->why_closed, EMU_REFUSED,
                 "%s hung up: it is not the emufs bridge, or it has too many clients", link->where);
    else
        emu_fail(&link->why_closed, EMU_REFUSED,
                 "cannot reach BizHawk at %s (%s); start it with --lua=%s", link->where,
                 g_strerror(errnum), BIZHAWK_BRIDGE);
    disconnect(link);
}

static void start_connecting(struct bz_link *link)
{
    int on = 1;
    link->state = GREETING;
    link->fd = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (link->fd < 0 || setsockopt(link->fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on) != 0 ||
        (connect(link->fd, (struct sockaddr *)&link->address, sizeof link->address) != 0 &&
         errno != EINPROGRESS)) {
        lose(link, errno);
        return;
    }
    g_byte_array_append(link->output, (const uint8_t *)BZ_GREETING, strlen(BZ_GREETING));
    if (link->preamble)
        bz_put_request(link->output, 0, 0, link->preamble);
}

static void deliver(struct bz_link *link, const struct bz_reply *reply)
{
    link->clock_offset = reply->clock - loop_now() / MILLISECONDS - 1;
    link->state = READY;
    void *call = NULL;
    if (g_hash_table_steal_extended(link->waiting, GUINT_TO_POINTER(reply->id), NULL, &call)) {
        struct bz_call *answered = call;
        answered->storage = g_memdup2(reply->results.data, reply->results.length);
        answered->results = (struct bz_bytes){answered->storage, reply->results.length};
    }
    task_event_fire(&link->moved);
}

static void parse_input(struct bz_link *link)
{
    struct bz_bytes stream = {link->input->data, link->input->len};
    enum bz_parse outcome = BZ_PARSED;
    if (link->state == GREETING) {
        outcome = bz_take_greeting(&stream, &link->why_closed);
        link->state = outcome == BZ_PARSED ? AWAITING_CLOCK : GREETING;
    }
    while (outcome == BZ_PARSED) {
        struct bz_reply reply;
        outcome = bz_take_reply(&stream, &reply, &link->why_closed);
        if (outcome == BZ_PARSED)
            deliver(link, &reply);
    }
    if (outcome == BZ_MALFORMED)
        disconnect(link);
    else
        g_byte_array_remove_range(link->input, 0, link->input->len - (unsigned)stream.length);
}

/* Never waits. It takes a bounded amount, so that a peer that never stops cannot hold the loop. */
static void move_bytes(struct bz_link *link)
{
    for (size_t taken = 0; link->state != CLOSED && taken < BZ_REPLY_LIMIT;) {
        unsigned had = link->input->len;
        g_byte_array_set_size(link->input, had + RECEIVE_SIZE);
        ssize_t count = recv(link->fd, link->input->data + had, (size_t)RECEIVE_SIZE, 0);
        int errnum = count < 0 ? errno : 0;
        g_byte_array_set_size(link->input, had + (unsigned)MAX(count, 0));
        if (errnum == EAGAIN)
            break;
        if (count > 0)
            parse_input(link);
        else
            lose(link, errnum);
        taken += (size_t)MAX(count, 0);
    }
    if (link->state == CLOSED || link->output->len == 0)
        return;
    ssize_t count = send(link->fd, link->output->data, link->output->len, MSG_NOSIGNAL);
    if (count >= 0)
        g_byte_array_remove_range(link->output, 0, (unsigned)count);
    else if (errno != EAGAIN)
        lose(link, errno);
}

static bool time_out(struct bz_link *link, struct emu_error *err)
{
    return emu_fail(err, EMU_TIMEOUT,
                    "BizHawk at %s did not answer in time; close its open menu or dialog, see that "
                    "the bridge is running in its Lua Console, or raise --timeout",
                    link->where);
}

static bool wait_for_bytes(struct bz_link *link, int64_t deadline, struct emu_error *err)
{
    if (loop_now() >= deadline)
        return time_out(link, err);
    if (link->output->len > 0)
        deadline = MIN(deadline, loop_now() + SEND_EVERY);
    if (task_event_wait(link->loop, &link->moved, link->fd, deadline) == WAIT_CANCELLED)
        return task_may_continue(link->loop, err);
    move_bytes(link);
    return true;
}

static bool get_ready(struct bz_link *link, int64_t deadline, struct emu_error *err)
{
    move_bytes(link);
    while (link->state != READY) {
        uint64_t closings = link->closings;
        if (link->state == CLOSED) {
            start_connecting(link);
            move_bytes(link);
        }
        while (link->state != READY && link->closings == closings) {
            if (!wait_for_bytes(link, deadline, err))
                return false;
        }
        if (link->state == READY)
            break;
        if (loop_now() >= MIN(deadline, link->lost_at + RESTART_GRACE))
            return emu_fail(err, link->why_closed.code, "%s", link->why_closed.text);
        if (!task_sleep(link->loop, RECONNECT_EVERY, err))
            return false;
    }
    return true;
}

/* Sends the batch once. Sets `again` where it failed without having had any effect. */
static bool attempt(struct bz_link *link, struct bz_call *call, int64_t deadline, bool *again,
                    struct emu_error *err)
{
    *again = false;
    int64_t start_by = call->start_by ? MIN(call->start_by, deadline) : deadline;
    if (!get_ready(link, deadline, err))
        return false;
    if (loop_now() >= start_by)
        return time_out(link, err);
    if (link->output->len > BACKLOG_LIMIT)
        return emu_fail(err, EMU_BUSY,
                        "BizHawk is not taking requests; close its open menu or dialog");

    link->last_id = link->last_id % UINT32_MAX + 1;
    void *key = GUINT_TO_POINTER(link->last_id);
    uint64_t closings = link->closings;
    g_hash_table_insert(link->waiting, key, call);
    bz_put_request(link->output, link->last_id, start_by / MILLISECONDS + link->clock_offset,
                   call->batch);
    move_bytes(link);

    bool ok = true;
    while (ok && g_hash_table_contains(link->waiting, key) && link->closings == closings)
        ok = wait_for_bytes(link, deadline + call->runs_for, err);
    if (g_hash_table_remove(link->waiting, key)) {
        *again = ok && !call->changes;
        return ok && emu_fail(err, link->why_closed.code, "%s%s", link->why_closed.text,
                              call->changes ? "; the request may have been carried out" : "");
    }
    if (!bz_expired(call->results))
        return true;
    /* The estimate of the bridge's clock may have been stale; this reply has renewed it. */
    g_free(g_steal_pointer(&call->storage));
    call->results = (struct bz_bytes){0};
    *again = true;
    return time_out(link, err);
}

bool bz_link_run(struct bz_link *link, struct bz_call *call, struct emu_error *err)
{
    if (call->batch->len > BZ_REQUEST_LIMIT - 16)
        return emu_fail(err, EMU_TOO_BIG, "one request to the bridge holds at most %zu bytes",
                        BZ_REQUEST_LIMIT);
    if (!task_may_continue(link->loop, err))
        return false;
    int64_t deadline = loop_now() + task_timeout(link->loop, link->timeout);
    bool again = true;
    for (int tries = 0; again && tries < 3; tries++) {
        if (attempt(link, call, deadline, &again, err))
            return true;
    }
    return false;
}
