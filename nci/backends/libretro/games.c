#include "backends/libretro/games.h"

#include "backends/libretro/client.h"

#include <string.h>

void lr_describe(const struct lr_line *player, struct emu_status *status)
{
    *status = player->description.status;
    status->state = player->board->paused ? EMU_STATE_PAUSED : EMU_STATE_PLAYING;
    status->generation = player->generation;
    status->has_frame = true;
    status->frame = player->board->frame;
    memcpy(status->warning, player->board->warning, sizeof status->warning - 1);
}

/* A killed keeper takes its player along, and leaves no word on the board. */
static struct lr_line *player_now(struct lr *lr, struct emu_error *err)
{
    if (lr->player)
        lr_link_pump(&lr->player->link);
    return lr_player(lr, err);
}

bool lr_status(void *backend, struct emu_status *status, struct emu_error *err)
{
    struct lr *lr = backend;
    err = EMU_ERROR_OR_OWN(err);
    g_autoptr(lr_line) player = player_now(lr, err);
    if (player) {
        lr_describe(player, status);
        return true;
    }
    *status = (struct emu_status){.state = EMU_STATE_CONTENTLESS, .generation = lr->generation};
    return err->code == EMU_NO_GAME;
}

bool lr_is_current(void *backend, uint64_t generation)
{
    const struct lr_line *player = ((struct lr *)backend)->player;
    return lr_is_running(player) && player->generation == generation;
}

uint64_t lr_changes(void *backend)
{
    const struct lr *lr = backend;
    const struct lr_board *board = lr->player ? lr->player->board : NULL;
    return lr->earlier_changes + (board ? board->changes + board->ended : 0);
}

uint64_t lr_map_revision(void *backend)
{
    const struct lr_line *player = ((struct lr *)backend)->player;
    return player ? player->board->map_revision : 0;
}

/* Brings `path` and `speed` up to date, which a game that is not running leaves valid. */
static bool hear_keeper(struct lr *lr, struct emu_error *err)
{
    err = EMU_ERROR_OR_OWN(err);
    g_autoptr(lr_line) player = player_now(lr, err);
    if (player)
        lr->speed = player->board->speed;
    return player || err->code == EMU_NO_GAME || err->code == EMU_REFUSED;
}

static bool on_start(void *backend, bool *loaded, struct emu_error *err)
{
    struct lr *lr = backend;
    if (!lr_join(lr, lr->settings[LR_SETTING_GAME], err))
        return false;
    *loaded = lr->loaded_by_join;
    return hear_keeper(lr, err);
}

static bool on_load(void *backend, const char *path, struct emu_error *err)
{
    struct lr *lr = backend;
    if (!hear_keeper(lr, err) || !lr_join(lr, NULL, err))
        return false;
    g_auto(lr_call) call = lr_call_new(LR_LOAD_GAME);
    lr_put_text(call.request, path ? path : lr->path);
    if (!lr_call_keeper(lr, &call, err))
        return false;
    /* Films go on with the new game's first frame only if we are there before it. */
    task_shield(lr->loop);
    g_autoptr(lr_line) player = lr_player(lr, err);
    task_unshield(lr->loop);
    return player != NULL;
}

static bool on_close(void *backend, struct emu_error *err)
{
    g_auto(lr_call) call = lr_call_new(LR_CLOSE_GAME);
    return lr_join(backend, NULL, err) && lr_call_keeper(backend, &call, err);
}

static bool on_path(void *backend, char **path, struct emu_error *err)
{
    struct lr *lr = backend;
    if (!hear_keeper(lr, err))
        return false;
    *path = g_strdup(lr->path ? lr->path : "");
    return true;
}

static bool on_speed(void *backend, double *speed, struct emu_error *err)
{
    struct lr *lr = backend;
    if (!hear_keeper(lr, err))
        return false;
    *speed = lr->speed;
    return true;
}

static bool on_set_speed(void *backend, double speed, struct emu_error *err)
{
    g_auto(lr_call) call = lr_call_new(LR_SET_SPEED);
    LR_PUT(call.request, speed);
    return lr_call_keeper(backend, &call, err);
}

const struct backend_games lr_games = {
    .start = on_start,
    .load = on_load,
    .close = on_close,
    .path = on_path,
    .speed = on_speed,
    .set_speed = on_set_speed,
};

static bool list_options(void *backend, GPtrArray *names, struct emu_error *err)
{
    struct lr *lr = backend;
    if (!hear_keeper(lr, err))
        return false;
    for (unsigned i = 0; lr->player && i < lr->player->options->len; i += 2)
        g_ptr_array_add(names, g_strdup(lr->player->options->pdata[i]));
    return true;
}

static bool get_option(void *backend, const char *name, char **value, struct emu_error *err)
{
    struct lr *lr = backend;
    if (!hear_keeper(lr, err))
        return false;
    for (unsigned i = 0; lr->player && i + 1 < lr->player->options->len; i += 2) {
        if (g_str_equal(lr->player->options->pdata[i], name)) {
            *value = g_strdup(lr->player->options->pdata[i + 1]);
            return true;
        }
    }
    return emu_fail(err, EMU_NOT_FOUND, "the core has no option \"%s\"", name);
}

const struct backend_settings lr_core_options = {
    .names = (const char *const[]){NULL},
    .list = list_options,
    .get = get_option,
};
