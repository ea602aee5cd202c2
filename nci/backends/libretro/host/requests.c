#include "backends/libretro/host/requests.h"

#include "backends/libretro/host/core.h"
#include "backends/libretro/host/judging.h"
#include "backends/libretro/host/saving.h"
#include "backends/libretro/host/screen.h"
#include "backends/libretro/host/spaces.h"
#include "backends/libretro/shared_memory.h"

#include <string.h>

#define LONGEST_SPAN ((size_t)64 * 1024 * 1024)

struct request {
    struct stage *stage;
    struct peer *peer;
    struct lr_reader *in;
    GByteArray *out;
    bool changed; /* the game's memory */
    bool jumped;  /* by a reset or a load */
    struct emu_error err;
};

/* What is read goes on the tray, if there is one, after the `*used` bytes that are on it. */
static bool move_span(struct request *request, uint8_t *tray, size_t *used)
{
    struct lr_span asked;
    LR_GET(request->in, asked);
    size_t length = (size_t)asked.length;
    size_t limit = tray && !asked.write ? LR_TRAY_SIZE - *used : LONGEST_SPAN;
    const uint8_t *written = asked.write ? lr_get_bytes(request->in, length) : NULL;
    if (request->in->bad || asked.length > limit)
        return emu_fail(&request->err, EMU_IO, "a request for memory arrived damaged");

    struct lr_moved moved;
    bool in_reply = !written && !tray;
    uint8_t *room = lr_put_room(request->out, sizeof moved + (in_reply ? length : 0));
    struct emu_span span = {asked.space,   asked.write, asked.one_block,
                            asked.address, length,      .data = (uint8_t *)written};
    if (!written)
        span.data = tray ? tray + *used : room + sizeof moved;
    spaces_move(&span);
    memset(&moved, 0, sizeof moved);
    moved.done = span.done;
    moved.stop = span.stop;
    memcpy(room, &moved, sizeof moved);
    if (in_reply)
        g_byte_array_set_size(request->out, request->out->len - (unsigned)(length - span.done));
    *used += written ? 0 : span.done;
    request->changed |= asked.write;
    return true;
}

static bool on_transfer(struct request *request)
{
    bool on_tray;
    LR_GET(request->in, on_tray);
    if (on_tray && !request->peer->tray)
        return emu_fail(&request->err, EMU_IO, "cannot share memory with the core");
    LR_PUT(request->out, core.frame);
    for (size_t used = 0; request->in->left > 0;) {
        if (!move_span(request, on_tray ? request->peer->tray : NULL, &used))
            return false;
    }
    return true;
}

static bool on_space_size(struct request *request)
{
    int space;
    LR_GET(request->in, space);
    uint64_t size = spaces_size(space);
    LR_PUT(request->out, size);
    return true;
}

static bool on_stand(struct request *request)
{
    return peer_stand(request->peer, request->in, &request->err);
}

static bool on_pixels(struct request *request)
{
    screen_put_pixels(request->out, 0);
    return true;
}

/* Takes `file`, which is NULL after a failure. */
static bool reply_with(struct request *request, GBytes *file)
{
    if (!file)
        return false;
    lr_put(request->out, g_bytes_get_data(file, NULL), g_bytes_get_size(file));
    g_bytes_unref(file);
    return true;
}

static bool on_png(struct request *request)
{
    return reply_with(request, screen_png(&request->err));
}

static bool on_save_state(struct request *request)
{
    /* Some cores have to run on to where they can be saved. */
    request->changed = true;
    return reply_with(request, saving_save(&request->err));
}

static bool on_check_state(struct request *request)
{
    g_autoptr(GBytes) file = g_bytes_new(request->in->next, request->in->left);
    return saving_check(file, &request->err);
}

static bool on_load_state(struct request *request)
{
    bool any_build;
    enum lr_loaded loaded;
    LR_GET(request->in, any_build);
    const char *key = lr_get_text(request->in);
    g_autoptr(GBytes) file =
        request->in->left > 0 ? g_bytes_new(request->in->next, request->in->left) : NULL;
    request->changed = true;
    if (!saving_load(file, key, any_build, &loaded, &request->err))
        return false;
    request->jumped = loaded != LR_NOT_CACHED;
    LR_PUT(request->out, loaded);
    return true;
}

static uint32_t film_number(struct request *request)
{
    uint32_t number;
    LR_GET(request->in, number);
    return number;
}

static bool on_film_open(struct request *request)
{
    peer_open_film(request->peer, film_number(request));
    return true;
}

static bool on_pause(struct request *request)
{
    bool paused;
    bool was_paused = request->stage->board->paused;
    LR_GET(request->in, paused);
    request->stage->board->paused = paused;
    request->stage->board->changes++;
    LR_PUT(request->out, was_paused);
    return true;
}

static bool on_hold(struct request *request)
{
    int player;
    uint16_t buttons;
    LR_GET(request->in, player);
    LR_GET(request->in, buttons);
    stage_hold(request->stage, request->peer, player, buttons);
    return true;
}

static bool on_reset(struct request *request)
{
    core.reset();
    request->changed = request->jumped = true;
    return true;
}

static bool answer(struct request *request, unsigned kind)
{
    static bool (*const handlers[])(struct request *) = {
        [LR_TRANSFER] = on_transfer,
        [LR_SPACE_SIZE] = on_space_size,
        [LR_STAND] = on_stand,
        [LR_PIXELS] = on_pixels,
        [LR_PNG] = on_png,
        [LR_CHECK_STATE] = on_check_state,
        [LR_FILM_OPEN] = on_film_open,
        [LR_PAUSE] = on_pause,
        [LR_HOLD] = on_hold,
        [LR_RESET] = on_reset,
        [LR_SAVE_STATE] = on_save_state,
        [LR_LOAD_STATE] = on_load_state,
    };
    if (kind >= G_N_ELEMENTS(handlers) || !handlers[kind])
        return emu_fail(&request->err, EMU_UNSUPPORTED, "the built-in emulator has no request %u",
                        kind);
    return handlers[kind](request);
}

/* False if it is not one of those that get no reply. */
static bool take_notice(struct request *request, const struct lr_message *message)
{
    struct peer *peer = request->peer;
    if (message->header.kind == LR_FILM_TAKEN)
        peer_film_taken(peer, film_number(request));
    else if (message->header.kind == LR_FILM_CLOSE)
        peer_close_film(peer, film_number(request));
    else if (message->header.kind == LR_LAY_TRAY && !peer->tray)
        peer->tray = lr_shared_map(message->fds[0], LR_TRAY_SIZE);
    else
        return false;
    return true;
}

void requests_serve(struct stage *stage, struct peer *peer, struct lr_message *message)
{
    struct request request = {stage, peer, .in = &message->body};
    unsigned kind = message->header.kind;
    if (take_notice(&request, message))
        return;
    stage_write_frozen(stage);
    if (kind == LR_JUDGE) {
        judging_serve(stage, peer, message);
        return;
    }
    request.out = lr_channel_begin(&peer->channel, LR_REPLY, message->header.id);
    if (!answer(&request, kind))
        lr_channel_fail(&peer->channel, &request.err);
    lr_channel_end(&peer->channel);
    peer->has_news = true;
    if (request.changed || kind == LR_STAND)
        stage_changed(stage);
    if (request.jumped)
        judging_restart(stage);
}
