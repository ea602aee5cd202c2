#include "features/game/running.h"

#include "features/game/regions.h"

#define PROBE_TRIES 3

static bool probe(struct session *session, struct emu_error *err)
{
    for (unsigned tries = 1;; tries++) {
        struct emu_status status;
        if (!emu_status(session->emu, &status, err) ||
            (status.state != EMU_STATE_UNKNOWN && !emu_require_game(&status, err)))
            return false;
        g_autoptr(game_t) game = game_new(session->emu, &status);
        if (!regions_probe(game, err))
            return false;
        if (game_confirm(game, 0, err)) {
            g_clear_pointer(&session->game, game_unref);
            session->game = g_steal_pointer(&game);
            return true;
        }
        if (!game->stale || tries == PROBE_TRIES)
            return false;
    }
}

/* Some cores set up their memory late, so what did not match may by now; and without a status, only
 * probing shows a new game. */
static bool is_provisional(const struct game *game)
{
    return game->status.state == EMU_STATE_UNKNOWN || game->unconfirmed;
}

static bool is_worth_trying(const struct game *game)
{
    return game && !game->stale &&
           (!is_provisional(game) || loop_now() - game->confirmed < ACCESS_TRUST);
}

static struct game *game_seen_within(struct session *session, int64_t age, struct emu_error *err)
{
    struct loop *loop = emu_loop(session->emu);
    for (;;) {
        if (is_worth_trying(session->game)) {
            g_autoptr(game_t) game = game_ref(session->game);
            if (game_confirm(game, age, err))
                return g_steal_pointer(&game);
            if (!game->stale)
                return NULL;
        } else if (!session->probing) {
            session->probing = true;
            bool ok = probe(session, err);
            session->probing = false;
            task_event_fire(&session->probed);
            return ok ? game_ref(session->game) : NULL;
        } else {
            int64_t timeout =
                task_timeout(loop, emu_options(session->emu)->timeout_ms * MILLISECONDS);
            if (task_event_wait(loop, &session->probed, -1, loop_now() + timeout) != WAIT_READY) {
                if (task_may_continue(loop, err))
                    emu_fail(err, EMU_TIMEOUT, "%s did not answer in time", emu_name(session->emu));
                return NULL;
            }
        }
    }
}

struct game *session_game(struct session *session, struct emu_error *err)
{
    return game_seen_within(session, ACCESS_TRUST, err);
}

struct game *session_game_now(struct session *session, struct emu_error *err)
{
    return game_seen_within(session, 0, err);
}

bool session_read(struct session *session, game_fn *read, void *data, struct emu_error *err)
{
    g_autoptr(game_t) last = is_worth_trying(session->game) ? game_ref(session->game) : NULL;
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
