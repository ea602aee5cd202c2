#include "features/live/sampler.h"

#include "emulator/observers.h"
#include "emulator/standing.h"
#include "features/live/sample.h"

#define WHILE_AWAY (250 * MILLISECONDS)
#define SILENCE (1 * SECONDS)
/* Where the link cannot keep the exchange within one frame, it is better spread than never done. */
#define TORN_TRIES 3
#define SPREAD_FOR (10 * SECONDS)

struct sampler {
    struct session *session;
    struct loop *loop;
    GQueue clients;
    struct game *game; /* that they are bound to; NULL at first */

    struct task *task;
    struct task_event woken;
    int64_t due;       /* when the task next looks at the game */
    int64_t names_due; /* when it next tries the values that have no place */

    GPtrArray *bindings;
    uint64_t revision, offered; /* of the clients' list, and of `bindings` once offered */
    bool offer_again;
    struct emu_error outcome; /* of the last offer */
    struct task_event answer; /* an offer, or the task, has ended */

    struct sampler_moment moment;
    int64_t answered;
    unsigned torn; /* exchanges in a row */
    int64_t spread_until;
};

static void report_sample(struct sampler *sampler, struct sampler_moment moment)
{
    sampler->moment = moment;
    task_forbid_waits(sampler->loop);
    for (GList *link = sampler->clients.head; link; link = link->next) {
        struct sampler_client *client = link->data;
        if (client->listed && client->sampled)
            client->sampled(client);
    }
    task_allow_waits(sampler->loop);
}

static void take_sample(void *sampler, uint64_t frame, uint64_t missed)
{
    report_sample(sampler, (struct sampler_moment){true, frame, missed});
}

static void look_again(void *data)
{
    struct sampler *sampler = data;
    sampler->due = 0;
    task_event_fire(&sampler->woken);
}

static void gather(struct sampler *sampler)
{
    g_ptr_array_unref(sampler->bindings);
    sampler->bindings = bindings_new();
    task_forbid_waits(sampler->loop);
    for (GList *link = sampler->clients.head; sampler->game && link; link = link->next) {
        struct sampler_client *client = link->data;
        client->list(client, sampler->bindings);
        client->listed = true;
    }
    task_allow_waits(sampler->loop);
}

/* Only the task does this, so an older list can never arrive after a newer one. */
static void offer(struct sampler *sampler)
{
    uint64_t revision = sampler->revision;
    if (revision != sampler->offered)
        gather(sampler);
    struct emu_standing standing = {
        .generation = sampler->game ? sampler->game->status.generation : EMU_ANY_GENERATION,
        .bindings = sampler->bindings,
        .sampled = take_sample,
        .ended = sampler->clients.length > 0 ? look_again : NULL,
        .data = sampler,
    };
    struct emu_error outcome = {.code = EMU_OK};
    sampler->offer_again = !emu_stand(sampler->session->emu, &standing, &outcome);
    if (outcome.code == EMU_NO_GAME)
        sampler->due = 0;
    else if (sampler->offer_again)
        sampler->due = MIN(sampler->due, loop_now() + WHILE_AWAY);
    sampler->outcome = outcome;
    sampler->offered = revision;
    task_event_fire(&sampler->answer);
}

static bool sample(struct sampler *sampler, struct game *game, struct emu_error *err)
{
    err = EMU_ERROR_OR_OWN(err);
    enum emu_keeps keeps = emu_keeps(game->emu);
    unsigned flags = loop_now() < sampler->spread_until ? 0 : ACCESS_ONE_FRAME;
    uint64_t runs = emu_observed_runs(game->emu);
    bool ok = sample_take(game, sampler->bindings, keeps == EMU_KEEPS_NOTHING, flags, err);
    sampler->torn = !ok && err->code == EMU_TORN ? sampler->torn + 1 : 0;
    if (sampler->torn == TORN_TRIES)
        sampler->spread_until = loop_now() + SPREAD_FOR;
    if (!ok)
        return false;
    sampler->answered = loop_now();
    sampler->offer_again |= keeps == EMU_KEEPS_FREEZES;
    struct sampler_moment moment = {
        .known = runs % 2 == 0 && runs == emu_observed_runs(game->emu),
        .frame = emu_counts_frames(game->emu) ? emu_sampled_frame(game->emu)
                                              : emu_frames_observed(game->emu),
    };
    report_sample(sampler, moment);
    return true;
}

/* Returns how long to wait before the next try. */
static int64_t bear(struct sampler *sampler, const struct emu_error *cause)
{
    int64_t soon = emu_limits(sampler->session->emu)->between_frames;
    bool passing = cause->code == EMU_TORN || cause->code == EMU_TIMEOUT;
    if (passing && loop_now() - sampler->answered < SILENCE)
        return soon;
    task_forbid_waits(sampler->loop);
    for (GList *link = sampler->clients.head; link; link = link->next) {
        struct sampler_client *client = link->data;
        client->lose(client, cause);
    }
    task_allow_waits(sampler->loop);
    return passing ? soon : WHILE_AWAY;
}

static bool lacks_places(const struct sampler *sampler)
{
    for (GList *link = sampler->clients.head; link; link = link->next) {
        if (((struct sampler_client *)link->data)->lacks_places)
            return true;
    }
    return false;
}

static void bind_rest(struct sampler *sampler)
{
    sampler->names_due = loop_now() + WHILE_AWAY;
    bool changed = false;
    task_forbid_waits(sampler->loop);
    for (GList *link = sampler->clients.head; link; link = link->next) {
        struct sampler_client *client = link->data;
        if (client->lacks_places && client->bind_rest(client, sampler->game)) {
            client->listed = false;
            changed = true;
        }
    }
    task_allow_waits(sampler->loop);
    if (changed)
        sampler_change(sampler);
}

/* Returns how long to wait before the next look, or NEVER. */
static int64_t look(struct sampler *sampler)
{
    struct emu *emu = sampler->session->emu;
    struct emu_error err;
    g_autoptr(game_t) game = session_game(sampler->session, &err);
    if (!game)
        return bear(sampler, &err);
    sampler_follow(sampler, game);
    /* Another program may import the names, so only looking shows that they have come. */
    if (loop_now() >= sampler->names_due)
        bind_rest(sampler);
    if (sampler->offered != sampler->revision)
        return 0;
    if (emu_keeps(emu) == EMU_KEEPS_ALL)
        return sampler->offer_again || lacks_places(sampler) ? WHILE_AWAY : NEVER;
    if (sample(sampler, game, &err) || game->stale)
        return emu_limits(emu)->between_frames;
    return bear(sampler, &err);
}

static bool has_work(const struct sampler *sampler)
{
    if (sampler->bindings->len > 0 || sampler->offer_again || sampler->offered != sampler->revision)
        return true;
    /* A watch whose values have no place in this game waits for the next. */
    for (GList *link = sampler->clients.head; link; link = link->next) {
        if (((struct sampler_client *)link->data)->sampled)
            return true;
    }
    return false;
}

static void serve(void *data)
{
    struct sampler *sampler = data;
    sampler->answered = loop_now();
    sampler->due = 0;
    for (;;) {
        if (sampler->offered != sampler->revision || sampler->offer_again)
            offer(sampler);
        if (!has_work(sampler))
            break;
        if (loop_now() >= sampler->due) {
            sampler->due = NEVER;
            int64_t wait = look(sampler);
            if (wait != NEVER)
                sampler->due = MIN(sampler->due, loop_now() + wait);
        }
        int64_t until = sampler->offered != sampler->revision ? 0 : sampler->due;
        if (task_event_wait(sampler->loop, &sampler->woken, -1, until) == WAIT_CANCELLED)
            break;
    }
    sampler->task = NULL;
    task_event_fire(&sampler->answer);
}

struct sampler *sampler_new(struct session *session)
{
    struct sampler *sampler = g_new(struct sampler, 1);
    *sampler = (struct sampler){
        .session = session, .loop = emu_loop(session->emu), .bindings = bindings_new()};
    return sampler;
}

void sampler_free(struct sampler *sampler)
{
    task_shield(sampler->loop);
    while (sampler->task) {
        task_cancel(sampler->task);
        task_event_wait(sampler->loop, &sampler->answer, -1, NEVER);
    }
    /* A back end that samples would go on calling into what is freed here. */
    g_queue_clear(&sampler->clients);
    if (emu_keeps(sampler->session->emu) == EMU_KEEPS_ALL) {
        sampler->revision++;
        offer(sampler);
    }
    task_unshield(sampler->loop);
    g_clear_pointer(&sampler->game, game_unref);
    g_ptr_array_unref(sampler->bindings);
    g_free(sampler);
}

void sampler_change(struct sampler *sampler)
{
    sampler->revision++;
    task_event_fire(&sampler->woken);
    if (!sampler->task)
        sampler->task = task_spawn(sampler->loop, serve, sampler);
}

bool sampler_commit(struct sampler *sampler, struct emu_error *err)
{
    sampler_change(sampler);
    task_shield(sampler->loop);
    for (uint64_t revision = sampler->revision; sampler->task && sampler->offered < revision;)
        task_event_wait(sampler->loop, &sampler->answer, -1, NEVER);
    task_unshield(sampler->loop);
    return sampler->outcome.code == EMU_OK ||
           emu_fail(err, sampler->outcome.code, "%s", sampler->outcome.text);
}

void sampler_catch_up(struct sampler *sampler)
{
    if (emu_keeps(sampler->session->emu) != EMU_KEEPS_ALL)
        return;
    g_autoptr(game_t) game = session_game(sampler->session, NULL);
    if (!game)
        return;
    sampler_follow(sampler, game);
    bind_rest(sampler);
    sampler_commit(sampler, NULL);
}

void sampler_follow(struct sampler *sampler, struct game *game)
{
    if (game == sampler->game)
        return;
    g_clear_pointer(&sampler->game, game_unref);
    sampler->game = game_ref(game);
    task_forbid_waits(sampler->loop);
    for (GList *link = sampler->clients.head; link; link = link->next) {
        struct sampler_client *client = link->data;
        client->listed = false;
        client->bind(client, game);
    }
    task_allow_waits(sampler->loop);
    sampler->due = 0;
    sampler_change(sampler);
}

void sampler_join(struct sampler *sampler, struct sampler_client *client)
{
    client->listed = false;
    g_queue_push_tail(&sampler->clients, client);
    if (sampler->game)
        client->bind(client, sampler->game);
    sampler_change(sampler);
}

const struct sampler_moment *sampler_moment(const struct sampler *sampler)
{
    return &sampler->moment;
}

void sampler_leave(struct sampler *sampler, struct sampler_client *client)
{
    g_queue_remove(&sampler->clients, client);
    sampler_change(sampler);
}
