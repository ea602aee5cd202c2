#include "features/game/game.h"

struct game *game_new(struct emu *emu, const struct emu_status *status)
{
    struct game *game = g_rc_box_new0(struct game);
    game->emu = emu;
    game->status = *status;
    game->map = map_new();
    return game;
}

struct game *game_ref(struct game *game)
{
    return g_rc_box_acquire(game);
}

static void game_clear(void *data)
{
    struct game *game = data;
    map_unref(game->map);
}

void game_unref(struct game *game)
{
    g_rc_box_release_full(game, game_clear);
}
