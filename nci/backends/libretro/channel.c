#include "backends/libretro/channel.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#define KIB ((size_t)1024)
#define READ_AHEAD (64 * KIB)
#define SOCKET_BUFFER (1024 * KIB)
#define KEPT_BUFFER (2048 * KIB)       /* a larger one, as for a state, is given back */
#define LARGEST_BODY (384 * KIB * KIB) /* over the largest state */
#define FDS_AT_ONCE 64

union fd_room {
    struct cmsghdr header;
    char bytes[CMSG_SPACE(FDS_AT_ONCE * sizeof(int))];
};

void lr_channel_init(struct lr_channel *channel, int fd)
{
    setsockopt(fd, SOL_SOCKET, SO_SNDBUF, &(int){SOCKET_BUFFER}, sizeof(int));
    *channel = (struct lr_channel){
        .fd = fd,
        .in = g_byte_array_new(),
        .out = g_byte_array_new(),
        .fds_in = g_array_new(FALSE, FALSE, sizeof(int)),
        .fds_out = g_array_new(FALSE, FALSE, sizeof(int)),
    };
}

static void close_first(GArray *fds, unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        close(g_array_index(fds, int, i));
    g_array_remove_range(fds, 0, count);
}

void lr_channel_clear(struct lr_channel *channel)
{
    close(channel->fd);
    close_first(channel->fds_in, channel->fds_in->len);
    close_first(channel->fds_out, channel->fds_out->len);
    g_array_unref(channel->fds_in);
    g_array_unref(channel->fds_out);
    g_byte_array_unref(channel->in);
    g_byte_array_unref(channel->out);
}

GByteArray *lr_channel_begin(struct lr_channel *channel, unsigned kind, uint32_t id)
{
    struct lr_header header = {.id = id, .kind = (uint16_t)kind};
    channel->begun = channel->out->len;
    LR_PUT(channel->out, header);
    return channel->out;
}

void lr_channel_end(struct lr_channel *channel)
{
    uint32_t size = (uint32_t)(channel->out->len - channel->begun - sizeof(struct lr_header));
    memcpy(channel->out->data + channel->begun, &size, sizeof size);
}

void lr_channel_attach(struct lr_channel *channel, int fd)
{
    int copy = fcntl(fd, F_DUPFD_CLOEXEC, 0);
    if (copy < 0)
        return;
    g_array_append_val(channel->fds_out, copy);
    channel->out->data[channel->begun + offsetof(struct lr_header, fd_count)]++;
}

void lr_channel_fail(struct lr_channel *channel, const struct emu_error *failure)
{
    g_byte_array_set_size(channel->out, (unsigned)(channel->begun + sizeof(struct lr_header)));
    channel->out->data[channel->begun + offsetof(struct lr_header, code)] = (uint8_t)failure->code;
    lr_put_text(channel->out, failure->text);
}

/* Drops the `*used` bytes that have been dealt with, once that is cheap. */
static void compact(GByteArray *buffer, size_t *used)
{
    if (*used == 0 || *used < buffer->len / 2)
        return;
    if (*used == buffer->len && *used > KEPT_BUFFER)
        g_free(g_byte_array_steal(buffer, NULL));
    else
        g_byte_array_remove_range(buffer, 0, (unsigned)*used);
    *used = 0;
}

/* Descriptors leave with the next bytes, so they arrive no later than their message. */
static ssize_t send_some(struct lr_channel *channel)
{
    union fd_room room;
    struct iovec bytes = {channel->out->data + channel->sent, lr_channel_backlog(channel)};
    struct msghdr message = {.msg_iov = &bytes, .msg_iovlen = 1};
    unsigned count = MIN(channel->fds_out->len, FDS_AT_ONCE);
    if (count < channel->fds_out->len)
        bytes.iov_len = 1;
    if (count > 0) {
        memset(&room, 0, sizeof room);
        room.header.cmsg_len = CMSG_LEN(count * sizeof(int));
        room.header.cmsg_level = SOL_SOCKET;
        room.header.cmsg_type = SCM_RIGHTS;
        memcpy(CMSG_DATA(&room.header), channel->fds_out->data, count * sizeof(int));
        message.msg_control = &room;
        message.msg_controllen = CMSG_SPACE(count * sizeof(int));
    }
    ssize_t sent = sendmsg(channel->fd, &message, MSG_DONTWAIT | MSG_NOSIGNAL);
    if (sent > 0)
        close_first(channel->fds_out, count);
    return sent;
}

void lr_channel_flush(struct lr_channel *channel)
{
    while (lr_channel_backlog(channel) > 0) {
        ssize_t sent = send_some(channel);
        if (sent < 0 && (errno == EAGAIN || errno == EINTR))
            break;
        /* Reading then finds the end, after whatever the other side still said. */
        if (sent < 0)
            shutdown(channel->fd, SHUT_RDWR);
        channel->sent += sent < 0 ? lr_channel_backlog(channel) : (size_t)sent;
    }
    compact(channel->out, &channel->sent);
}

static size_t bytes_to_ask_for(struct lr_channel *channel)
{
    struct lr_header header;
    size_t held = channel->in->len - channel->taken;
    if (held < sizeof header)
        return READ_AHEAD;
    memcpy(&header, channel->in->data + channel->taken, sizeof header);
    channel->closed |= header.size > LARGEST_BODY;
    size_t whole = sizeof header + header.size;
    return whole > held + READ_AHEAD ? whole - held : READ_AHEAD;
}

void lr_channel_fill(struct lr_channel *channel)
{
    compact(channel->in, &channel->taken);
    size_t wanted = bytes_to_ask_for(channel);
    if (channel->closed)
        return;

    union fd_room room;
    unsigned before = channel->in->len;
    struct iovec bytes = {lr_put_room(channel->in, wanted), wanted};
    struct msghdr message = {
        .msg_iov = &bytes, .msg_iovlen = 1, .msg_control = &room, .msg_controllen = sizeof room};
    ssize_t got = recvmsg(channel->fd, &message, MSG_DONTWAIT | MSG_CMSG_CLOEXEC);
    channel->closed = got == 0 || (got < 0 && errno != EAGAIN && errno != EINTR);
    g_byte_array_set_size(channel->in, before + (unsigned)MAX(got, 0));
    if (got > 0 && CMSG_FIRSTHDR(&message))
        g_array_append_vals(channel->fds_in, CMSG_DATA(&room.header),
                            (unsigned)((room.header.cmsg_len - CMSG_LEN(0)) / sizeof(int)));
}

short lr_channel_events(const struct lr_channel *channel)
{
    return lr_channel_backlog(channel) > 0 ? POLLIN | POLLOUT : POLLIN;
}

bool lr_channel_peek(const struct lr_channel *channel, struct lr_header *header)
{
    size_t held = channel->in->len - channel->taken;
    if (held < sizeof *header)
        return false;
    memcpy(header, channel->in->data + channel->taken, sizeof *header);
    return held - sizeof *header >= header->size;
}

bool lr_channel_next(struct lr_channel *channel, struct lr_message *message)
{
    if (!lr_channel_peek(channel, &message->header))
        return false;
    channel->taken += sizeof message->header;
    message->body =
        (struct lr_reader){channel->in->data + channel->taken, .left = message->header.size};
    channel->taken += message->header.size;
    for (unsigned i = 0; i < LR_MESSAGE_FDS; i++) {
        message->fds[i] = -1;
        if (i < message->header.fd_count && channel->fds_in->len > 0) {
            message->fds[i] = g_array_index(channel->fds_in, int, 0);
            g_array_remove_index(channel->fds_in, 0);
        }
    }
    return true;
}

void lr_message_close_fds(struct lr_message *message)
{
    for (unsigned i = 0; i < LR_MESSAGE_FDS; i++) {
        if (message->fds[i] >= 0)
            close(message->fds[i]);
        message->fds[i] = -1;
    }
}

void lr_put(GByteArray *out, const void *data, size_t size)
{
    g_byte_array_append(out, data, (unsigned)size);
}

void lr_put_text(GByteArray *out, const char *text)
{
    text = text ? text : "";
    lr_put(out, text, strlen(text) + 1);
}

uint8_t *lr_put_room(GByteArray *out, size_t size)
{
    unsigned before = out->len;
    g_byte_array_set_size(out, before + (unsigned)size);
    return out->data + before;
}

const uint8_t *lr_get_bytes(struct lr_reader *reader, size_t size)
{
    reader->bad |= size > reader->left;
    if (reader->bad)
        return NULL;
    reader->next += size;
    reader->left -= size;
    return reader->next - size;
}

void lr_get(struct lr_reader *reader, void *data, size_t size)
{
    const uint8_t *bytes = lr_get_bytes(reader, size);
    if (bytes)
        memcpy(data, bytes, size);
    else
        memset(data, 0, size);
}

const char *lr_get_text(struct lr_reader *reader)
{
    size_t length = strnlen((const char *)reader->next, reader->left);
    const uint8_t *text = lr_get_bytes(reader, length + 1);
    return text ? (const char *)text : "";
}
