#include "backends/libretro/link.h"

#include "backends/libretro/protocol.h"

#include <poll.h>
#include <sys/socket.h>

#define PROGRESS_EVERY (100 * MILLISECONDS)

struct lr_call lr_call_new(unsigned kind)
{
    return (struct lr_call){.kind = kind, .request = g_byte_array_new(), .reply.fds = {-1, -1}};
}

void lr_call_clear(struct lr_call *call)
{
    lr_message_close_fds(&call->reply);
    g_clear_pointer(&call->request, g_byte_array_unref);
    g_clear_pointer(&call->reply_bytes, g_bytes_unref);
}

void lr_link_init(struct lr_link *link, struct loop *loop, int fd)
{
    *link = (struct lr_link){.loop = loop};
    lr_channel_init(&link->channel, fd);
}

void lr_link_clear(struct lr_link *link)
{
    lr_channel_clear(&link->channel);
}

/* The reply to a call that has given up is dropped. */
static void take_reply(struct lr_link *link, struct lr_message *message)
{
    for (GList *item = link->calls.head; item; item = item->next) {
        struct lr_call *call = item->data;
        if (call->id != message->header.id)
            continue;
        call->reply = *message;
        if (call->take && message->header.code == EMU_OK) {
            call->take(call->data, &call->reply.body);
            call->reply.body.left = 0;
        }
        call->reply_bytes = g_bytes_new(message->body.next, call->reply.body.left);
        const uint8_t *body = g_bytes_get_data(call->reply_bytes, NULL);
        call->reply.body.next = body ? body : (const uint8_t *)"";
        task_event_fire(&link->moved);
        return;
    }
    lr_message_close_fds(message);
}

void lr_link_pump(struct lr_link *link)
{
    struct lr_message message;
    lr_channel_flush(&link->channel);
    lr_channel_fill(&link->channel);
    while (lr_channel_next(&link->channel, &message)) {
        if (message.header.kind == LR_REPLY)
            take_reply(link, &message);
        else if (link->on_event)
            link->on_event(link->data, &message);
    }
}

enum wait_result lr_link_wait(struct lr_link *link, int64_t deadline)
{
    const struct lr_channel *channel = &link->channel;
    enum wait_result result =
        lr_channel_backlog(channel) > 0
            ? task_wait_fd(link->loop, channel->fd, lr_channel_events(channel), deadline)
            : task_event_wait(link->loop, &link->moved, channel->fd, deadline);
    lr_link_pump(link);
    return result;
}

void lr_link_tell(struct lr_link *link, unsigned kind, uint32_t number)
{
    LR_PUT(lr_channel_begin(&link->channel, kind, 0), number);
    lr_channel_end(&link->channel);
    lr_channel_flush(&link->channel);
    /* Whoever waits has to send the rest. */
    if (lr_channel_backlog(&link->channel) > 0)
        task_event_fire(&link->moved);
}

void lr_link_hang_up(struct lr_link *link)
{
    shutdown(link->channel.fd, SHUT_RDWR);
}

static void send_request(struct lr_link *link, struct lr_call *call)
{
    call->id = ++link->last_id;
    lr_put(lr_channel_begin(&link->channel, call->kind, call->id), call->request->data,
           call->request->len);
    for (unsigned i = 0; i < call->request_fd_count; i++)
        lr_channel_attach(&link->channel, call->request_fds[i]);
    lr_channel_end(&link->channel);
    lr_channel_flush(&link->channel);
}

static enum wait_result await_reply(struct lr_link *link, struct lr_call *call)
{
    int64_t deadline = loop_now() + call->patience;
    while (!call->reply_bytes && !link->channel.closed) {
        if (loop_now() >= deadline)
            return WAIT_DEADLINE;
        int64_t until = call->progress ? loop_now() + PROGRESS_EVERY : deadline;
        if (lr_link_wait(link, until) == WAIT_CANCELLED && !call->reply_bytes)
            return WAIT_CANCELLED;
        if (call->progress && !call->reply_bytes && call->progress(call->data))
            deadline = loop_now() + call->patience;
    }
    return WAIT_READY;
}

static enum wait_result await_outcome(struct lr_link *link, struct lr_call *call)
{
    if (!call->acts)
        return await_reply(link, call);
    if (call->progress) {
        enum wait_result result = await_reply(link, call);
        if (result != WAIT_READY)
            lr_link_tell(link, LR_CANCEL, 0);
        if (result != WAIT_CANCELLED)
            return result;
    }
    task_shield(link->loop);
    enum wait_result result = await_reply(link, call);
    task_unshield(link->loop);
    return result;
}

bool lr_link_call(struct lr_link *link, struct lr_call *call, struct emu_error *err)
{
    call->hung_up = false;
    if (!task_may_continue(link->loop, err))
        return false;
    send_request(link, call);
    GList item = {.data = call};
    g_queue_push_tail_link(&link->calls, &item);
    enum wait_result result = await_outcome(link, call);
    g_queue_unlink(&link->calls, &item);

    if (result == WAIT_CANCELLED)
        return task_may_continue(link->loop, err);
    if (result == WAIT_DEADLINE)
        return emu_fail(err, EMU_TIMEOUT,
                        "the built-in emulator did not answer in time; see --timeout");
    call->hung_up = !call->reply_bytes;
    if (call->hung_up)
        return emu_fail(err, EMU_REFUSED,
                        "the built-in emulator was ended from outside; load the game again");
    enum emu_code code = call->reply.header.code;
    return code == EMU_OK || emu_fail(err, code, "%s", lr_get_text(&call->reply.body));
}
