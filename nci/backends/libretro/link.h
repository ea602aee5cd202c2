/* Requests and their replies over a channel, for any number of tasks at once. */
#pragma once

#include "backends/libretro/channel.h"
#include "base/loop.h"

struct lr_link {
    struct loop *loop;
    struct lr_channel channel;
    uint32_t last_id;
    GQueue calls;
    struct task_event moved;

    /* For a message that is no reply. It does not wait, and may be NULL. */
    void (*on_event)(void *data, struct lr_message *message);
    void *data;
};

struct lr_call {
    unsigned kind;
    GByteArray *request;
    int request_fds[LR_MESSAGE_FDS];
    unsigned request_fd_count;

    int64_t patience;
    bool acts; /* once sent, it is waited for even when cancelled, so that its outcome is known */

    /* For a run, which is told of a cancellation. Called now and then; true renews the patience. */
    bool (*progress)(void *data);
    /* Reads a successful reply where it arrived, which is then not kept. It does not wait. */
    void (*take)(void *data, struct lr_reader *reply);
    void *data;

    bool hung_up; /* out: the other end went before it answered */
    struct lr_message reply;

    uint32_t id;
    GBytes *reply_bytes;
};

struct lr_call lr_call_new(unsigned kind);
void lr_call_clear(struct lr_call *call);

typedef struct lr_call lr_call;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(lr_call, lr_call_clear)

/* Takes over `fd`. */
void lr_link_init(struct lr_link *link, struct loop *loop, int fd);
void lr_link_clear(struct lr_link *link);

/* Fails with the other end's error, with EMU_TIMEOUT, or with EMU_REFUSED if it has `hung_up`. */
WAITS bool lr_link_call(struct lr_link *link, struct lr_call *call, struct emu_error *err);

/* Sends a message of one number that gets no reply. */
void lr_link_tell(struct lr_link *link, unsigned kind, uint32_t number);

/* Sends what is queued and deals with what has arrived, without waiting. */
void lr_link_pump(struct lr_link *link);

/* Waits until there may be something to pump, and pumps. */
WAITS enum wait_result lr_link_wait(struct lr_link *link, int64_t deadline);

/* Ends it from this side, for all who wait on it too. */
void lr_link_hang_up(struct lr_link *link);
