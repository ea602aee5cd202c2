#include "backends/libretro/client.h"

#include "backends/libretro/launch.h"
#include "emulator/status.h"

#include <sys/mman.h>

/* The keeper ends a core that hangs long before this; it is for a keeper that is stopped itself. */
#define ACTION_PATIENCE (60 * SECONDS)

static struct lr_line *line_new(struct loop *loop, int fd)
{
    struct lr_line *line = g_rc_box_new0(struct lr_line);
    lr_link_init(&line->link, loop, fd);
    line->options = g_ptr_array_new_with_free_func(g_free);
    return line;
}

struct lr_line *lr_line_ref(struct lr_line *line)
{
    return g_rc_box_acquire(line);
}

static void line_clear(void *data)
{
    struct lr_line *line = data;
    lr_link_clear(&line->link);
    g_ptr_array_unref(line->options);
    if (line->tray)
        munmap(line->tray, LR_TRAY_SIZE);
    if (line->board)
        munmap((void *)line->board, sizeof *line->board);
}

void lr_line_unref(struct lr_line *line)
{
    g_rc_box_release_full(line, line_clear);
}

bool lr_call_keeper(struct lr *lr, struct lr_call *call, struct emu_error *err)
{
    if (!lr->keeper)
        return emu_fail(err, EMU_NO_GAME, "the built-in emulator has not been started");
    g_autoptr(lr_line) keeper = lr_line_ref(lr->keeper);
    call->acts = true;
    call->patience = ACTION_PATIENCE;
    return lr_link_call(&keeper->link, call, err);
}

bool lr_join(struct lr *lr, const char *game, struct emu_error *err)
{
    if (lr->keeper)
        lr_link_pump(&lr->keeper->link);
    if (lr->keeper && !lr->keeper->link.channel.closed)
        return true;
    int fd = lr_reach_keeper(lr->loop, emu_own_option(lr->options, "share"), err);
    if (fd < 0)
        return false;
    g_clear_pointer(&lr->keeper, lr_line_unref);
    lr->keeper = line_new(lr->loop, fd);

    g_auto(lr_call) call = lr_call_new(LR_JOIN);
    lr_put_text(call.request, LR_BUILD);
    for (int setting = 0; setting < LR_SETTINGS; setting++)
        lr_put_text(call.request, lr->settings[setting]);
    lr_put_text(call.request, game);
    if (!lr_call_keeper(lr, &call, err)) {
        lr_link_hang_up(&lr->keeper->link);
        return false;
    }
    LR_GET(&call.reply.body, lr->loaded_by_join);
    return true;
}

/* Returns its serial, or 0. */
static uint64_t drop_player(struct lr *lr)
{
    g_autoptr(lr_line) player = g_steal_pointer(&lr->player);
    if (!player)
        return 0;
    lr->earlier_changes += player->board->changes + 1;
    lr->generation++;
    return player->serial;
}

static bool adopt_player(struct lr *lr, uint64_t serial, struct lr_message *reply,
                         struct emu_error *err)
{
    void *board = mmap(NULL, sizeof(struct lr_board), PROT_READ, MAP_SHARED, reply->fds[1], 0);
    if (board == MAP_FAILED)
        return emu_fail(err, EMU_IO, "cannot reach the game; too many files may be open");
    struct lr_line *player = line_new(lr->loop, reply->fds[0]);
    reply->fds[0] = -1;
    player->link.on_event = lr->hooks->on_event;
    player->link.data = lr;
    player->serial = serial;
    player->generation = ++lr->generation;
    player->board = board;
    LR_GET(&reply->body, player->description);
    while (reply->body.left > 0 && !reply->body.bad)
        g_ptr_array_add(player->options, g_strdup(lr_get_text(&reply->body)));
    lr->player = player;
    lr->hooks->on_attached(player);
    return true;
}

static bool attach(struct lr *lr, struct emu_error *err)
{
    if (lr_is_running(lr->player))
        return true;
    uint64_t lost = drop_player(lr);
    g_auto(lr_call) call = lr_call_new(LR_ATTACH);
    LR_PUT(call.request, lost);
    if (!lr_call_keeper(lr, &call, err))
        return false;

    struct lr_presence presence;
    LR_GET(&call.reply.body, presence);
    lr->speed = presence.speed;
    g_free(lr->path);
    lr->path = g_strdup(lr_get_text(&call.reply.body));
    const char *cause = lr_get_text(&call.reply.body);
    if (presence.serial)
        return adopt_player(lr, presence.serial, &call.reply, err);
    if (*cause)
        return emu_fail(err, EMU_REFUSED, "%s", cause);
    return emu_fail(err, EMU_NO_GAME, "no game is loaded; load one with ctl/game or emu_game");
}

struct lr_line *lr_player(struct lr *lr, struct emu_error *err)
{
    if (lr_is_running(lr->player))
        return lr_line_ref(lr->player);
    if (!task_lock(lr->loop, &lr->attaching, err))
        return NULL;
    bool ok = attach(lr, err);
    task_unlock(&lr->attaching);
    return ok ? lr_line_ref(lr->player) : NULL;
}

/* An unmount does not wait for us, so a paused game's save must be on disk before that. A failure
 * shows in the status. */
static void store_battery(struct lr *lr, const struct lr_line *player)
{
    if (!player->board->paused || player->board->saves_stored == player->board->saves)
        return;
    g_auto(lr_call) call = lr_call_new(LR_STORE);
    lr_call_keeper(lr, &call, NULL);
}

bool lr_call_on(struct lr *lr, struct lr_line *player, struct lr_call *call, struct emu_error *err)
{
    int64_t usual = task_timeout(lr->loop, lr->options->timeout_ms * MILLISECONDS);
    call->patience = call->acts ? ACTION_PATIENCE : usual;
    if (lr_link_call(&player->link, call, err)) {
        store_battery(lr, player);
        return true;
    }
    if (!call->hung_up)
        return false;
    /* Only the keeper knows why. */
    task_shield(lr->loop);
    g_autoptr(lr_line) next = lr_player(lr, err);
    task_unshield(lr->loop);
    return next && emu_require_generation(player->generation, next->generation, err);
}

bool lr_look(struct lr *lr, struct lr_call *call, struct emu_error *err)
{
    for (;;) {
        g_autoptr(lr_line) player = lr_player(lr, err);
        if (!player)
            return false;
        bool ok = lr_call_on(lr, player, call, err);
        if (ok || !call->hung_up)
            return ok;
    }
}

bool lr_act(struct lr *lr, struct lr_call *call, struct emu_error *err)
{
    g_autoptr(lr_line) player = lr_player(lr, err);
    call->acts = true;
    return player && lr_call_on(lr, player, call, err);
}

static void listen_until_end(void *data)
{
    g_autoptr(lr_line) player = data;
    struct lr *lr = player->link.data;
    while (!player->link.channel.closed) {
        if (lr_link_wait(&player->link, NEVER) == WAIT_CANCELLED)
            break;
    }
    lr->hooks->on_ended(player);
    lr->listeners--;
    task_event_fire(&lr->listener_ended);
}

void lr_listen(struct lr *lr, struct lr_line *player)
{
    if (player->listened_to)
        return;
    player->listened_to = true;
    lr->listeners++;
    task_spawn(lr->loop, listen_until_end, lr_line_ref(player));
}

bool lr_leave(struct lr *lr, struct emu_error *err)
{
    if (!lr->keeper)
        return true;
    g_auto(lr_call) call = lr_call_new(LR_LEAVE);
    bool ok = lr_call_keeper(lr, &call, err) || call.hung_up;
    g_clear_pointer(&lr->keeper, lr_line_unref);
    if (lr->player)
        lr_link_hang_up(&lr->player->link);
    drop_player(lr);
    while (lr->listeners > 0)
        task_event_wait(lr->loop, &lr->listener_ended, -1, NEVER);
    return ok;
}
