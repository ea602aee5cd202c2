/* Messages over a Unix stream socket. Nothing here blocks or waits. */
#pragma once

#include "base/error.h"

#include <stdint.h>

#define LR_MESSAGE_FDS 2

/* Reads a body from its start. Past its end it gives zeros and empty texts, and is then `bad`. */
struct lr_reader {
    const uint8_t *next;
    size_t left;
    bool bad;
};

struct lr_header {
    uint32_t size; /* of the body */
    uint32_t id;   /* a reply has its request's */
    uint16_t kind;
    uint8_t code;
    uint8_t fd_count;
};

struct lr_message {
    struct lr_header header;
    struct lr_reader body;   /* valid until the channel is next filled */
    int fds[LR_MESSAGE_FDS]; /* the receiver's to close; -1 where there is none */
};

struct lr_channel {
    int fd;
    bool closed; /* the other end has gone, though `in` may still hold messages */
    GByteArray *in, *out;
    size_t taken, sent;
    size_t begun; /* where the message that is being written starts */
    GArray *fds_in, *fds_out;
};

/* Takes over `fd`. */
void lr_channel_init(struct lr_channel *channel, int fd);
void lr_channel_clear(struct lr_channel *channel);

/* Queues a message: append its body to the result, and then end it. */
GByteArray *lr_channel_begin(struct lr_channel *channel, unsigned kind, uint32_t id);
void lr_channel_end(struct lr_channel *channel);

/* Between those two: sends a copy of `fd` along; or makes it the report of a failure instead. */
void lr_channel_attach(struct lr_channel *channel, int fd);
void lr_channel_fail(struct lr_channel *channel, const struct emu_error *failure);

/* Sends, and receives, what the socket allows. */
void lr_channel_flush(struct lr_channel *channel);
void lr_channel_fill(struct lr_channel *channel);

static inline size_t lr_channel_backlog(const struct lr_channel *channel)
{
    return channel->out->len - channel->sent;
}

/* The poll(2) events that would let it go on. */
short lr_channel_events(const struct lr_channel *channel);

/* False unless a whole message has arrived. Only the second takes it. */
bool lr_channel_peek(const struct lr_channel *channel, struct lr_header *header);
bool lr_channel_next(struct lr_channel *channel, struct lr_message *message);
void lr_message_close_fds(struct lr_message *message);

void lr_put(GByteArray *out, const void *data, size_t size);
void lr_put_text(GByteArray *out, const char *text); /* NULL is sent as empty */

/* Room for `size` more bytes, valid until the next is put. */
uint8_t *lr_put_room(GByteArray *out, size_t size);

void lr_get(struct lr_reader *reader, void *data, size_t size);
const char *lr_get_text(struct lr_reader *reader);

/* The next `size` bytes in place, or NULL. */
const uint8_t *lr_get_bytes(struct lr_reader *reader, size_t size);

#define LR_PUT(out, object) lr_put(out, &(object), sizeof(object))
#define LR_GET(reader, object) lr_get(reader, &(object), sizeof(object))
