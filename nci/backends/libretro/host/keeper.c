#include "backends/libretro/host/keeper.h"

#include "backends/libretro/host/cabinet.h"
#include "backends/libretro/share.h"
#include "base/signals.h"

#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

#define STORE_EVERY (1 * SECONDS)
#define DYING_TIME (1 * SECONDS)

struct keeper {
    struct cabinet cabinet;
    struct loop *loop;
    struct lr_share share;
    int listener; /* -1 unless others can join */
    unsigned clients;
    bool done;
    struct task_event ended;
};

struct client {
    struct keeper *keeper;
    struct lr_channel channel;
    bool joined, left;
};

static void serve_client(void *data);

static void add_client(struct keeper *keeper, int fd)
{
    struct client *client = g_new0(struct client, 1);
    client->keeper = keeper;
    lr_channel_init(&client->channel, fd);
    keeper->clients++;
    task_spawn(keeper->loop, serve_client, client);
}

static void admit(struct keeper *keeper)
{
    for (int fd; keeper->listener >= 0 && (fd = lr_share_accept(keeper->listener)) >= 0;)
        add_client(keeper, fd);
}

static bool shut(struct keeper *keeper, struct emu_error *err)
{
    if (keeper->listener >= 0)
        lr_share_remove(&keeper->share);
    keeper->listener = -1;
    bool ok = cabinet_shut(&keeper->cabinet, err);
    keeper->done = true;
    return ok;
}

/* Under the share's lock, a newcomer either is admitted or finds us gone, with the battery free. */
static bool part(struct client *client, struct emu_error *err)
{
    struct keeper *keeper = client->keeper;
    if (client->left)
        return true;
    client->left = true;
    bool locked = keeper->listener >= 0 && lr_share_lock(&keeper->share, keeper->loop, NULL);
    admit(keeper);
    bool ok = --keeper->clients > 0 || shut(keeper, err);
    if (locked)
        lr_share_unlock(&keeper->share);
    return ok;
}

static bool join(struct client *client, struct lr_reader *in, struct emu_error *err)
{
    const char *build = lr_get_text(in);
    if (!g_str_equal(build, LR_BUILD))
        return emu_fail(err, EMU_UNSUPPORTED, "the built-in emulator is of %s, and this is %s",
                        LR_BUILD, build);
    const char *settings[LR_SETTINGS];
    for (int setting = 0; setting < LR_SETTINGS; setting++)
        settings[setting] = lr_get_text(in);
    bool loaded = false;
    client->joined =
        cabinet_join(&client->keeper->cabinet, settings, lr_get_text(in), &loaded, err);
    LR_PUT(client->channel.out, loaded);
    return client->joined;
}

/* A client can notice that the player has gone before we know why. */
static void await_cause(struct cabinet *cabinet, uint64_t lost)
{
    if (!cabinet->child || cabinet->child->dead || lost != cabinet->serial)
        return;
    g_autoptr(child_t) child = child_ref(cabinet->child);
    task_event_wait(cabinet->loop, &child->died, -1, loop_now() + DYING_TIME);
}

static bool attach(struct client *client, struct lr_reader *in, struct emu_error *err)
{
    struct cabinet *cabinet = &client->keeper->cabinet;
    uint64_t lost;
    LR_GET(in, lost);
    await_cause(cabinet, lost);

    struct child *child = cabinet->child;
    bool running = child && !child->dead;
    struct lr_presence presence = {running ? cabinet->serial : 0, cabinet->speed};
    GByteArray *out = client->channel.out;
    LR_PUT(out, presence);
    lr_put_text(out, cabinet->path);
    lr_put_text(out, child ? child->cause : NULL);
    if (!running)
        return true;
    int line = child_connect(child, err);
    if (line < 0)
        return false;
    lr_put(out, g_bytes_get_data(child->description, NULL), g_bytes_get_size(child->description));
    lr_channel_attach(&client->channel, line);
    lr_channel_attach(&client->channel, child->board_fd);
    close(line);
    return true;
}

static bool answer(struct client *client, struct lr_message *message, struct emu_error *err)
{
    struct cabinet *cabinet = &client->keeper->cabinet;
    struct lr_reader *in = &message->body;
    if (!client->joined && message->header.kind != LR_LEAVE)
        return join(client, in, err);
    switch (message->header.kind) {
    case LR_ATTACH:
        return attach(client, in, err);
    case LR_LOAD_GAME:
        return cabinet_load(cabinet, lr_get_text(in), err);
    case LR_CLOSE_GAME:
        return cabinet_close(cabinet, err);
    case LR_SET_SPEED:
        LR_GET(in, cabinet->speed);
        cabinet_post(cabinet);
        return true;
    case LR_SET_SLOT:
        LR_GET(in, cabinet->slot);
        cabinet_post(cabinet);
        return true;
    case LR_STORE:
        return cabinet_store(cabinet, err);
    case LR_LEAVE:
        return part(client, err);
    default:
        return emu_fail(err, EMU_UNSUPPORTED, "the built-in emulator has no request %u",
                        message->header.kind);
    }
}

static void serve_client(void *data)
{
    g_autofree struct client *client = data;
    struct keeper *keeper = client->keeper;
    struct lr_channel *channel = &client->channel;
    while (!channel->closed && !client->left) {
        task_wait_fd(keeper->loop, channel->fd, lr_channel_events(channel), NEVER);
        lr_channel_fill(channel);
        for (struct lr_message message; !client->left && lr_channel_next(channel, &message);) {
            struct emu_error err;
            lr_message_close_fds(&message);
            lr_channel_begin(channel, LR_REPLY, message.header.id);
            if (!answer(client, &message, &err))
                lr_channel_fail(channel, &err);
            lr_channel_end(channel);
        }
        lr_channel_flush(channel);
    }
    part(client, NULL);
    lr_channel_clear(channel);
    task_event_fire(&keeper->ended);
}

static void listen_for_clients(void *data)
{
    struct keeper *keeper = data;
    while (keeper->listener >= 0) {
        task_wait_fd(keeper->loop, keeper->listener, POLLIN, NEVER);
        admit(keeper);
        /* The listener stays readable while there is no descriptor to accept with. */
        task_sleep(keeper->loop, MILLISECONDS, NULL);
    }
}

static void keep_battery(void *data)
{
    struct keeper *keeper = data;
    while (task_sleep(keeper->loop, STORE_EVERY, NULL))
        cabinet_store(&keeper->cabinet, NULL);
}

static void keep(void *data)
{
    struct keeper *keeper = data;
    int signals = signals_catch();
    add_client(keeper, LR_FD_LINE);
    task_spawn(keeper->loop, listen_for_clients, keeper);
    task_spawn(keeper->loop, keep_battery, keeper);
    while (!keeper->done) {
        task_event_wait(keeper->loop, &keeper->ended, signals, NEVER);
        if (poll(&(struct pollfd){signals, POLLIN, 0}, 1, 0) > 0)
            shut(keeper, NULL);
    }
}

int keeper_main(const char *program, const char *share)
{
    static struct keeper keeper;
    keeper.loop = loop_new();
    keeper.listener = share ? LR_FD_LISTENER : -1;
    keeper.cabinet = (struct cabinet){.loop = keeper.loop, .program = program, .speed = 1};
    /* Ctrl-C in the first client's terminal is not for us, nor is its working folder. */
    setsid();
    if ((share && !lr_share_open(&keeper.share, share, NULL)) || chdir("/") != 0)
        return EXIT_FAILURE;
    loop_run(keeper.loop, keep, &keeper);
    /* Tasks are still waiting, and the kernel frees all that they hold. */
    _exit(EXIT_SUCCESS);
}
