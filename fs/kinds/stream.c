/* Watches and traces, whose file's name is the values, and the events of achievements. A read waits
 * for a line, and gives at most one, since a shell's `read` seeks back over whatever else it is
 * given. */
#include "features/live/watch.h"
#include "features/play/achievements/achievements.h"
#include "files.h"
#include "model/value.h"

#include <fcntl.h>
#include <poll.h>

struct stream {
    struct handle handle;
    struct session *session;
    struct watch *watch; /* it has this or a feed */
    struct feed *feed;
    GString *rest; /* of the line being read */
};

static void notify_poller(void *data)
{
    struct stream *stream = data;
    files_wake_poller(&stream->handle);
}

static bool stream_open(struct call *call, struct handle *handle)
{
    struct stream *stream = (struct stream *)handle;
    stream->rest = g_string_new(NULL);
    g_autoptr(GArray) values = value_list_parse(call->inode->name, &call->err);
    if (!values)
        return false;
    if (call->inode->node->flags & NODE_BY_FRAME)
        stream->watch = trace_open(call->session, values, notify_poller, stream, &call->err);
    else
        stream->watch = watch_open(call->session, values, notify_poller, stream, &call->err);
    return stream->watch != NULL;
}

static bool events_open(struct call *call, struct handle *handle)
{
    struct stream *stream = (struct stream *)handle;
    stream->rest = g_string_new(NULL);
    stream->session = call->session;
    stream->feed = achievements_listen(call->session, notify_poller, stream, &call->err);
    return stream->feed != NULL;
}

static bool is_ready(const struct stream *stream)
{
    if (stream->rest->len > 0)
        return true;
    return stream->feed ? feed_has_line(stream->feed) : watch_has_line(stream->watch);
}

static bool await_line(struct call *call, const struct stream *stream)
{
    if (stream->feed)
        return feed_await(stream->feed, emu_loop(call->emu), &call->err);
    return watch_await(stream->watch, &call->err);
}

static bool stream_read_ready(struct handle *handle, size_t size, GString *out)
{
    struct stream *stream = (struct stream *)handle;
    if (!is_ready(stream))
        return false;
    if (stream->rest->len == 0 && stream->feed) {
        feed_take(stream->feed, stream->rest);
    } else if (stream->rest->len == 0) {
        g_autofree char *line = watch_take(stream->watch);
        g_string_append(stream->rest, line);
    }
    files_slice(stream->rest, 0, size, out);
    g_string_erase(stream->rest, 0, (gssize)out->len);
    return true;
}

static bool stream_read(struct call *call, struct handle *handle, uint64_t offset, size_t size,
                        GString *out)
{
    (void)offset;
    /* Ctrl-C is how a stream ends. */
    call->quiet = true;
    while (!stream_read_ready(handle, size, out)) {
        if (call->flags & O_NONBLOCK)
            return emu_fail(&call->err, EMU_NOT_YET, "nothing has changed yet");
        if (!await_line(call, (struct stream *)handle))
            return false;
    }
    return true;
}

static unsigned stream_poll(struct handle *handle)
{
    return is_ready((struct stream *)handle) ? POLLIN | POLLRDNORM : 0;
}

static void stream_release(struct handle *handle)
{
    struct stream *stream = (struct stream *)handle;
    g_clear_pointer(&stream->watch, watch_close);
    if (stream->feed)
        achievements_unlisten(stream->session, stream->feed);
    g_string_free(stream->rest, TRUE);
}

const struct kind kind_stream = {
    .type = S_IFREG,
    .handle_size = sizeof(struct stream),
    .open = stream_open,
    .read = stream_read,
    .read_ready = stream_read_ready,
    .poll = stream_poll,
    .release = stream_release,
};

const struct kind kind_events = {
    .type = S_IFREG,
    .handle_size = sizeof(struct stream),
    .open = events_open,
    .read = stream_read,
    .read_ready = stream_read_ready,
    .poll = stream_poll,
    .release = stream_release,
};
