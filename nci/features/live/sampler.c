#include "features/live/sampler.h"

#include <string.h>

#define WHILE_AWAY (250 * MILLISECONDS)
#define SILENCE (1 * SECONDS)
/* Where the link cannot keep the exchange within one frame, it is better spread than never done. */
#define TORN_TRIES 3
#define SPREAD_FOR (10 * SECONDS)

struct sampler {
    struct session *session;
    GQueue clients;
    struct task *task;
    struct task_event turned; /* an exchange, or the task, has ended */
    bool exchanging;
    int64_t answered;
    unsigned torn; /* exchanges in a row */
    int64_t spread_until;
};

struct sampler *sampler_new(struct session *session)
{
    struct sampler *sampler = g_new0(struct sampler, 1);
    sampler->session = session;
    return sampler;
}

static struct loop *loop_of(const struct sampler *sampler)
{
    return emu_loop(sampler->session->emu);
}

void sampler_free(struct sampler *sampler)
{
    task_shield(loop_of(sampler));
    while (sampler->task) {
        task_cancel(sampler->task);
        task_event_wait(loop_of(sampler), &sampler->turned, -1, NEVER);
    }
    task_unshield(loop_of(sampler));
    g_queue_clear(&sampler->clients);
    g_free(sampler);
}

/* What is sent for the clients' accesses. It has buffers of its own, since a client may leave, and
 * free its buffers, during the wait. A place that several read is read once: after a write, the
 * link would need a datagram for each repeat. */
struct exchange {
    struct access *distinct;
    unsigned count;
    unsigned *index_of; /* each of the clients' accesses, in `distinct` */
    uint8_t *bytes;
};

static unsigned hash_access(const void *access)
{
    return (unsigned)((const struct access *)access)->at.address;
}

static int is_same_read(const void *one, const void *other)
{
    const struct access *a = one;
    const struct access *b = other;
    return a->at.space == b->at.space && a->at.address == b->at.address &&
           a->at.swap == b->at.swap && a->length == b->length;
}

static struct exchange exchange_for(const GArray *accesses)
{
    size_t total = 0;
    for (unsigned i = 0; i < accesses->len; i++)
        total += g_array_index(accesses, struct access, i).length;
    struct exchange exchange = {.distinct = g_new(struct access, accesses->len),
                                .index_of = g_new(unsigned, accesses->len),
                                .bytes = g_malloc(total)};
    g_autoptr(GHashTable) reads = g_hash_table_new(hash_access, is_same_read);
    uint8_t *next = exchange.bytes;
    for (unsigned i = 0; i < accesses->len; i++) {
        const struct access *access = &g_array_index(accesses, struct access, i);
        struct access *copy = access->write ? NULL : g_hash_table_lookup(reads, access);
        if (!copy) {
            copy = &exchange.distinct[exchange.count++];
            *copy = *access;
            copy->data = memcpy(next, access->data, access->length);
            next += access->length;
            if (!access->write)
                g_hash_table_add(reads, copy);
        }
        exchange.index_of[i] = (unsigned)(copy - exchange.distinct);
    }
    return exchange;
}

static void hand_back(const struct exchange *exchange, const struct sampler_client *client,
                      GArray *accesses)
{
    for (unsigned i = client->first; i < client->end; i++) {
        struct access *access = &g_array_index(accesses, struct access, i);
        const struct access *done = &exchange->distinct[exchange->index_of[i]];
        access->stopped = done->stopped;
        if (!done->write)
            memcpy(access->data, done->data, done->length);
    }
}

static bool tick(struct sampler *sampler, struct game *game, struct emu_error *err)
{
    g_autoptr(GArray) accesses = g_array_new(FALSE, FALSE, sizeof(struct access));
    for (GList *link = sampler->clients.head; link; link = link->next) {
        struct sampler_client *client = link->data;
        client->first = accesses->len;
        client->plan(client, game, accesses);
        client->end = accesses->len;
        client->planned = true;
    }

    struct exchange exchange = exchange_for(accesses);
    unsigned flags = loop_now() < sampler->spread_until ? 0 : ACCESS_ONE_FRAME;
    bool ok = memory_access(game, exchange.distinct, exchange.count, flags | ACCESS_REPEATED, err);
    sampler->torn = !ok && err->code == EMU_TORN ? sampler->torn + 1 : 0;
    if (sampler->torn == TORN_TRIES)
        sampler->spread_until = loop_now() + SPREAD_FOR;

    for (GList *link = sampler->clients.head; ok && link; link = link->next) {
        struct sampler_client *client = link->data;
        if (client->planned) {
            hand_back(&exchange, client, accesses);
            client->digest(client, game, accesses);
        }
    }
    g_free(exchange.distinct);
    g_free(exchange.index_of);
    g_free(exchange.bytes);
    return ok;
}

/* Returns how long to wait before the next turn. */
static int64_t turn(struct sampler *sampler)
{
    struct emu_error err;
    g_autoptr(game_t) game = session_game(sampler->session, &err);
    if (game && tick(sampler, game, &err)) {
        sampler->answered = loop_now();
        struct sampler_client *first = g_queue_peek_head(&sampler->clients);
        if (first && first->follow_up)
            first->follow_up(first, game);
        return emu_limits(sampler->session->emu)->between_frames;
    }
    bool passing = game ? game->stale || err.code == EMU_TORN || err.code == EMU_TIMEOUT
                        : err.code == EMU_TIMEOUT;
    if (passing && loop_now() - sampler->answered < SILENCE)
        return emu_limits(sampler->session->emu)->between_frames;
    for (GList *link = sampler->clients.head; link; link = link->next) {
        struct sampler_client *client = link->data;
        client->lose(client, &err);
    }
    return passing ? emu_limits(sampler->session->emu)->between_frames : WHILE_AWAY;
}

static bool has_work(const struct sampler *sampler)
{
    for (GList *link = sampler->clients.head; link; link = link->next) {
        if (!((struct sampler_client *)link->data)->idle)
            return true;
    }
    return false;
}

static void run(void *data)
{
    struct sampler *sampler = data;
    sampler->answered = loop_now();
    for (int64_t wait = 0; task_sleep(loop_of(sampler), wait, NULL) && has_work(sampler);) {
        sampler->exchanging = true;
        wait = turn(sampler);
        sampler->exchanging = false;
        task_event_fire(&sampler->turned);
    }
    sampler->task = NULL;
    task_event_fire(&sampler->turned);
}

void sampler_join(struct sampler *sampler, struct sampler_client *client)
{
    client->planned = client->idle = false;
    g_queue_remove(&sampler->clients, client);
    (client->follow_up ? g_queue_push_head : g_queue_push_tail)(&sampler->clients, client);
    if (!sampler->task)
        sampler->task = task_spawn(loop_of(sampler), run, sampler);
}

void sampler_leave(struct sampler *sampler, struct sampler_client *client)
{
    g_queue_remove(&sampler->clients, client);
}

void sampler_drain(struct sampler *sampler)
{
    task_shield(loop_of(sampler));
    if (sampler->exchanging)
        task_event_wait(loop_of(sampler), &sampler->turned, -1, NEVER);
    task_unshield(loop_of(sampler));
}
