#include "backends/libretro/host/player.h"

#include "backends/libretro/host/core.h"
#include "backends/libretro/host/power.h"
#include "backends/libretro/host/requests.h"
#include "backends/libretro/host/run.h"
#include "base/loop.h"

#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

/* Microseconds. During a run, requests are looked for this often, and samples leave in batches. */
#define LOOK_EVERY 250
#define BATCH_EVERY (5 * MILLISECONDS)
/* Waking an idle processor can take longer than a request does, so the next is awaited awake. */
#define LINGER 150
/* The keeper takes a pulse that stands still for a hang, and does not announce a new speed. */
#define LONGEST_SLEEP (250 * MILLISECONDS)
/* A playing game that is this late does not hurry to catch up. */
#define TOO_LATE (100 * MILLISECONDS)

struct player {
    struct stage stage;
    struct lr_channel keeper;
    GArray *polled;
    int64_t looked, batched;
    bool brisk; /* the last wait ended within LINGER */

    struct peer *runner; /* whose run is under way, or NULL */
    bool cancelled;
    double played; /* when the playing game's last frame was due */
};

static struct peer *peer_at(const struct player *player, unsigned index)
{
    return player->stage.peers->pdata[index];
}

static void send_backlogs(struct player *player, bool all)
{
    if (all)
        player->batched = loop_now();
    lr_channel_flush(&player->keeper);
    for (unsigned i = 0; i < player->stage.peers->len; i++) {
        struct peer *peer = peer_at(player, i);
        if (all || peer->has_news)
            lr_channel_flush(&peer->channel);
        peer->has_news &= lr_channel_backlog(&peer->channel) > 0;
        /* A client that reads again learns of its gap even if no frame follows. */
        if (peer->missed > 0 && lr_channel_backlog(&peer->channel) == 0)
            peer_sample(peer);
    }
}

static void add_polled(struct player *player, const struct lr_channel *channel)
{
    struct pollfd entry = {channel->closed ? -1 : channel->fd, lr_channel_events(channel), 0};
    g_array_append_val(player->polled, entry);
}

static void poll_until(struct player *player, int64_t deadline)
{
    struct pollfd *polled = (struct pollfd *)(void *)player->polled->data;
    int64_t start = loop_now();
    if (deadline <= start) {
        poll(polled, player->polled->len, 0);
        return;
    }
    int ready = 0;
    while (player->brisk && loop_now() < start + LINGER &&
           (ready = poll(polled, player->polled->len, 0)) == 0)
        sched_yield();
    if (ready == 0) {
        int64_t left = CLAMP(deadline - loop_now(), 0, LONGEST_SLEEP);
        ppoll(polled, player->polled->len, &(struct timespec){0, (long)left * 1000}, NULL);
    }
    player->brisk = loop_now() < start + LINGER;
}

/* Sends what is due, and receives what arrives by `deadline`. */
static void exchange(struct player *player, int64_t deadline)
{
    int64_t now = loop_now();
    send_backlogs(player, deadline > now || now - player->batched >= BATCH_EVERY);
    g_array_set_size(player->polled, 0);
    for (unsigned i = 0; i < player->stage.peers->len; i++)
        add_polled(player, &peer_at(player, i)->channel);
    add_polled(player, &player->keeper);
    poll_until(player, deadline);

    for (unsigned i = 0; i < player->polled->len; i++) {
        bool is_peer = i < player->stage.peers->len;
        if (g_array_index(player->polled, struct pollfd, i).revents & ~POLLOUT)
            lr_channel_fill(is_peer ? &peer_at(player, i)->channel : &player->keeper);
    }
    player->looked = loop_now();
    if (player->stage.board)
        player->stage.board->pulse++;
}

/* Serves a client's requests, up to one that `may_act` rules out or that is a run. */
static void serve_peer(struct player *player, struct peer *peer, bool may_act)
{
    struct lr_message message;
    while (lr_channel_peek(&peer->channel, &message.header)) {
        if (message.header.kind == LR_RUN || (message.header.kind >= LR_FIRST_ACTION && !may_act))
            return;
        lr_channel_next(&peer->channel, &message);
        if (message.header.kind == LR_CANCEL)
            player->cancelled |= peer == player->runner;
        else
            requests_serve(&player->stage, peer, &message);
        lr_message_close_fds(&message);
    }
}

static void serve_all(struct player *player)
{
    struct lr_message message;
    while (lr_channel_next(&player->keeper, &message))
        power_serve(&player->stage, &player->keeper, &message);
    /* Not exit: a core's destructors may hang or write. */
    if (player->keeper.closed)
        _exit(EXIT_SUCCESS);

    /* One that has gone goes first, so that its freezes and buttons are in no later frame. */
    for (unsigned i = player->stage.peers->len; i-- > 0;) {
        if (peer_at(player, i)->channel.closed && peer_at(player, i) != player->runner)
            stage_remove_peer(&player->stage, i);
    }
    for (unsigned i = 0; i < player->stage.peers->len; i++)
        serve_peer(player, peer_at(player, i), !player->runner);
    send_backlogs(player, false);
}

static bool between_frames(void *data, struct emu_error *err)
{
    struct player *player = data;
    for (;;) {
        if (player->cancelled || player->runner->channel.closed)
            return emu_fail(err, EMU_INTERRUPTED, "interrupted");
        bool held_up = stage_is_held_up(&player->stage);
        if (!held_up && loop_now() - player->looked < LOOK_EVERY)
            return true;
        exchange(player, held_up ? NEVER : 0);
        serve_all(player);
        /* So that a crowd of readers cannot keep the frame from running. */
        player->looked = loop_now();
    }
}

static void serve_run(struct player *player, struct peer *peer)
{
    struct lr_message message;
    lr_channel_next(&peer->channel, &message);
    player->runner = peer;
    player->cancelled = false;
    run_serve(&player->stage, peer, &message, between_frames, player);
    player->runner = NULL;
    send_backlogs(player, true);
}

static struct peer *next_runner(const struct player *player)
{
    struct lr_header header;
    for (unsigned i = 0; i < player->stage.peers->len; i++) {
        if (lr_channel_peek(&peer_at(player, i)->channel, &header) && header.kind == LR_RUN)
            return peer_at(player, i);
    }
    return NULL;
}

/* Runs a playing game's frame if one is due, and returns when the next is. */
static int64_t play(struct player *player)
{
    const struct lr_board *board = player->stage.board;
    if (!board || board->paused || stage_is_held_up(&player->stage))
        return NEVER;
    double speed = board->speed;
    double period = speed > 0 ? SECONDS / (core_rate() * speed) : 0;
    double now = (double)loop_now();
    if (now >= player->played + period) {
        player->played += period;
        if (now - player->played > TOO_LATE || period == 0)
            player->played = now;
        stage_run_frame(&player->stage);
    }
    return (int64_t)(player->played + period);
}

static void prepare_process(void)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    fcntl(LR_FD_LINE, F_SETFD, FD_CLOEXEC);
    /* Else the core's last words would die with it. */
    setvbuf(stdout, NULL, _IOLBF, 0);
    g_setenv("TZ", "UTC0", TRUE);
    tzset();
}

int player_main(void)
{
    static struct player player;
    prepare_process();
    player.stage.peers = g_ptr_array_new();
    player.polled = g_array_new(FALSE, FALSE, sizeof(struct pollfd));
    lr_channel_init(&player.keeper, LR_FD_LINE);
    for (;;) {
        serve_all(&player);
        struct peer *runner = next_runner(&player);
        if (runner)
            serve_run(&player, runner);
        else
            exchange(&player, play(&player));
    }
}
