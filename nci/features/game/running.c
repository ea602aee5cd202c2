#include "features/game/running.h"

#include "features/game/regions.h"

#define PROBE_TRIES 3
#define PROBE_AGAIN_AFTER (1 * SECONDS)

/* A game that turned out as before stays the same object, so nothing has to be bound anew. */
static void adopt(struct session *session, struct game *game)
{
    struct game *old = session->game;
    if (!old || old->stale || old->status.generation != game->status.generation ||
        !map_equal(old->map, game->map)) {
        session->game = game_ref(game);
        g_clear_pointer(&old, game_unref);
    }
    session->game->probed = loop_now();
    session->game->unconfirmed = game->unconfirmed;
    session->game->map_revision = game->map_revision;
}

static void announce(struct session *session, const struct game *game)
{
    const struct game *old = session->game;
    if (session->on_game && (!old || old->status.generation != game->status.generation))
        session->on_game(session, game);
}

static bool probe_until_steady(struct session *session, struct emu_error *err)
{
    for (unsigned tries = 1;; tries++) {
        struct emu_status status;
        if (!emu_status(session->emu, &status, err))
            return false;
        session->closings += status.state == EMU_STATE_CONTENTLESS;
        if (status.state != EMU_STATE_UNKNOWN && !emu_require_game(&status, err))
            return false;
        g_autoptr(game_t) game = game_new(session->emu, &status);
        game->closings = session->closings;
        if (!regions_probe(game, err))
            return false;
        if (game_confirm_now(game, err)) {
            announce(session, game);
            adopt(session, game);
            return true;
        }
        if (!game->stale || tries == PROBE_TRIES)
            return false;
    }
}

static bool probe(struct session *session, struct emu_error *err)
{
    session->probing = true;
    bool ok = probe_until_steady(session, err);
    session->probing = false;
    task_event_fire(&session->probed);
    return ok;
}

static void probe_again(void *data)
{
    struct session *session = data;
    struct emu_error ignored;
    if (!session->probing)
        probe(session, &ignored);
    session->prober = NULL;
    task_event_fire(&session->probed);
}

void session_drop_game(struct session *session)
{
    struct loop *loop = emu_loop(session->emu);
    task_shield(loop);
    while (session->prober) {
        task_cancel(session->prober);
        task_event_wait(loop, &session->probed, -1, NEVER);
    }
    task_unshield(loop);
    g_clear_pointer(&session->game, game_unref);
}

/* Some cores set up their memory late, so what did not match may by now; and without a status, only
 * probing shows a new game. */
static bool is_provisional(const struct game *game)
{
    return game->status.state == EMU_STATE_UNKNOWN || game->unconfirmed;
}

/* A reference to the last game seen, or NULL if it has to be probed first. A provisional one is
 * probed after each rest, and in the background while it is in steady use. */
static struct game *last_game(struct session *session)
{
    struct game *game = session->game;
    if (!game || game->stale || game->map_revision != emu_map_revision(session->emu))
        return NULL;
    if (!is_provisional(game))
        return game_ref(game);
    if (!emu_is_current(session->emu, game->status.generation))
        return NULL;
    if (!session->prober && loop_now() - game->probed >= PROBE_AGAIN_AFTER) {
        game->probed = loop_now();
        session->prober = task_spawn(emu_loop(session->emu), probe_again, session);
    }
    return game_ref(game);
}

static bool await_probe(struct session *session, struct emu_error *err)
{
    struct loop *loop = emu_loop(session->emu);
    int64_t timeout = task_timeout(loop, emu_options(session->emu)->timeout_ms * MILLISECONDS);
    if (task_event_wait(loop, &session->probed, -1, loop_now() + timeout) == WAIT_READY)
        return true;
    return task_may_continue(loop, err) &&
           emu_fail(err, EMU_TIMEOUT, "%s did not answer in time", emu_name(session->emu));
}

static struct game *find_game(struct session *session,
                              bool (*confirm)(struct game *game, struct emu_error *err),
                              struct emu_error *err)
{
    for (;;) {
        g_autoptr(game_t) game = last_game(session);
        if (game) {
            if (confirm(game, err))
                return g_steal_pointer(&game);
            if (!game->stale)
                return NULL;
        } else if (!session->probing) {
            return probe(session, err) ? game_ref(session->game) : NULL;
        } else if (!await_probe(session, err)) {
            return NULL;
        }
    }
}

struct game *session_game(struct session *session, struct emu_error *err)
{
    return find_game(session, game_confirm, err);
}

struct game *session_game_now(struct session *session, struct emu_error *err)
{
    return find_game(session, game_confirm_now, err);
}

bool session_read(struct session *session, game_fn *read, void *data, struct emu_error *err)
{
    err = EMU_ERROR_OR_OWN(err);
    g_autoptr(game_t) last = last_game(session);
    if (last) {
        if (read(last, data, err))
            return true;
        if (err->code == EMU_TIMEOUT || err->code == EMU_REFUSED || err->code == EMU_INTERRUPTED)
            return false;
    }
    struct emu_error failure;
    g_autoptr(game_t) game = session_game(session, &failure);
    if (!game)
        *err = failure;
    return game && game != last && read(game, data, err);
}
