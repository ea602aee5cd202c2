#include "features/ticker.h"

#include <string.h>

/* Long enough for the emulator's poll to end, so that the next exchange is of the next frame. */
#define BETWEEN (3 * MILLISECONDS)
#define WHILE_AWAY (250 * MILLISECONDS)
#define SILENCE (1 * SECONDS)

struct ticker {
    struct session *session;
    GQueue clients;
    struct task *task;
    struct task_event turned; /* an exchange, or the task, has ended */
    bool exchanging;
    int64_t answered;
};

struct ticker *ticker_new(struct session *session)
{
    struct ticker *ticker = g_new0(struct ticker, 1);
    ticker->session = session;
    return ticker;
}

static struct loop *loop_of(const struct ticker *ticker)
{
    return emu_loop(ticker->session->emu);
}

void ticker_free(struct ticker *ticker)
{
    task_shield(loop_of(ticker));
    while (ticker->task) {
        task_cancel(ticker->task);
        task_event_wait(loop_of(ticker), &ticker->turned, -1, NEVER);
    }
    task_unshield(loop_of(ticker));
    g_queue_clear(&ticker->clients);
    g_free(ticker);
}

/* A client may leave, and free its buffers, during the wait; so the exchange has its own. */
static bool run_on_copies(struct game *game, GArray *accesses, GArray *copies, uint8_t **bytes,
                          struct emu_error *err)
{
    size_t total = 0;
    g_array_append_vals(copies, accesses->data, accesses->len);
    struct access *copy = (struct access *)(void *)copies->data;
    for (unsigned i = 0; i < copies->len; i++)
        total += copy[i].length;
    uint8_t *next = *bytes = g_malloc(total);
    for (unsigned i = 0; i < copies->len; next += copy[i++].length)
        copy[i].data = memcpy(next, copy[i].data, copy[i].length);
    return access_run(game, copy, copies->len, ACCESS_ONE_FRAME | ACCESS_NO_LATE_WRITE, err);
}

static bool tick(struct ticker *ticker, struct game *game, struct emu_error *err)
{
    g_autoptr(GArray) accesses = g_array_new(FALSE, FALSE, sizeof(struct access));
    for (GList *link = ticker->clients.head; link; link = link->next) {
        struct ticker_client *client = link->data;
        client->first = accesses->len;
        client->plan(client, game, accesses);
        client->end = accesses->len;
        client->planned = true;
    }

    g_autoptr(GArray) copies = g_array_new(FALSE, FALSE, sizeof(struct access));
    g_autofree uint8_t *bytes = NULL;
    if (!run_on_copies(game, accesses, copies, &bytes, err))
        return false;
    for (GList *link = ticker->clients.head; link; link = link->next) {
        struct ticker_client *client = link->data;
        for (unsigned i = client->first; client->planned && i < client->end; i++) {
            const struct access *done = &g_array_index(copies, struct access, i);
            if (!done->write)
                memcpy(g_array_index(accesses, struct access, i).data, done->data, done->length);
        }
        if (client->planned)
            client->digest(client, game, copies);
    }
    return true;
}

/* Returns how long to wait before the next turn. */
static int64_t turn(struct ticker *ticker)
{
    struct emu_error err;
    g_autoptr(game_t) game = session_game(ticker->session, &err);
    if (game && tick(ticker, game, &err)) {
        ticker->answered = loop_now();
        struct ticker_client *first = g_queue_peek_head(&ticker->clients);
        if (first && first->follow_up)
            first->follow_up(first, game);
        return BETWEEN;
    }
    bool passing = game ? game->stale || err.code == EMU_TORN || err.code == EMU_TIMEOUT
                        : err.code == EMU_TIMEOUT;
    if (passing && loop_now() - ticker->answered < SILENCE)
        return BETWEEN;
    for (GList *link = ticker->clients.head; link; link = link->next) {
        struct ticker_client *client = link->data;
        client->lose(client, &err);
    }
    return passing ? BETWEEN : WHILE_AWAY;
}

static bool has_work(const struct ticker *ticker)
{
    for (GList *link = ticker->clients.head; link; link = link->next) {
        if (!((struct ticker_client *)link->data)->idle)
            return true;
    }
    return false;
}

static void run(void *data)
{
    struct ticker *ticker = data;
    ticker->answered = loop_now();
    for (int64_t wait = 0; task_sleep(loop_of(ticker), wait, NULL) && has_work(ticker);) {
        ticker->exchanging = true;
        wait = turn(ticker);
        ticker->exchanging = false;
        task_event_fire(&ticker->turned);
    }
    ticker->task = NULL;
    task_event_fire(&ticker->turned);
}

void ticker_join(struct ticker *ticker, struct ticker_client *client)
{
    client->planned = client->idle = false;
    g_queue_remove(&ticker->clients, client);
    (client->follow_up ? g_queue_push_head : g_queue_push_tail)(&ticker->clients, client);
    if (!ticker->task)
        ticker->task = task_spawn(loop_of(ticker), run, ticker);
}

void ticker_leave(struct ticker *ticker, struct ticker_client *client)
{
    g_queue_remove(&ticker->clients, client);
}

void ticker_drain(struct ticker *ticker)
{
    task_shield(loop_of(ticker));
    if (ticker->exchanging)
        task_event_wait(loop_of(ticker), &ticker->turned, -1, NEVER);
    task_unshield(loop_of(ticker));
}
