#include "backends/libretro/host/run.h"

#include "backends/libretro/host/frontend.h"
#include "backends/libretro/host/judging.h"
#include "backends/libretro/host/spaces.h"
#include "backends/libretro/run_codec.h"

#include <zlib.h>

struct runner {
    struct stage *stage;
    struct peer *peer;
    run_between_fn *between;
    void *data;

    bool has_checksum; /* of the picture since the last frame */
    uint64_t checksum;
};

static bool hold(void *data, int player, uint16_t buttons, struct emu_error *err)
{
    (void)err;
    const struct runner *runner = data;
    runner->stage->board->run_began = true;
    stage_hold(runner->stage, runner->peer, player, buttons);
    return true;
}

static bool advance(void *data, uint32_t frames, const GPtrArray *probes, uint32_t *ran,
                    struct emu_error *err)
{
    struct runner *runner = data;
    for (uint32_t i = 0; i < frames; i++) {
        if (!runner->between(runner->data, err))
            return false;
        stage_run_frame(runner->stage);
        runner->stage->board->run_frames++;
        runner->has_checksum = false;
        ++*ran;
    }
    return !probes || bindings_follow(probes, spaces_exchange, NULL, err);
}

static uint64_t picture_checksum(void *data)
{
    struct runner *runner = data;
    const struct lr_picture *picture = &frontend.picture;
    if (!runner->has_checksum)
        runner->checksum = (uint64_t)picture->width << 48 | (uint64_t)picture->height << 32 |
                           crc32_z(0, picture->pixels, picture->pitch * picture->height);
    runner->has_checksum = true;
    return runner->checksum;
}

static bool achieved(void *data, const char *name, bool *triggered, struct emu_error *err)
{
    return judging_achieved(((const struct runner *)data)->stage, name, triggered, err);
}

static bool run_on_board(struct runner *runner, struct run *run, struct emu_error *err)
{
    struct lr_board *board = runner->stage->board;
    board->paused = true;
    board->run_frames = run->at.frames;
    board->run_began = run->at.began;
    board->runs++;
    board->changes++;
    run->senses = (struct condition_senses){picture_checksum, achieved, runner};
    bool ok = frame_loop(run, &(struct machine){runner, hold, advance}, err);
    board->run_began = run->at.began;
    board->changes++;
    return ok;
}

void run_serve(struct stage *stage, struct peer *peer, struct lr_message *request,
               run_between_fn *between, void *data)
{
    struct lr_run got;
    struct emu_error err;
    struct runner runner = {stage, peer, between, .data = data};
    bool ok = lr_get_run(&request->body, &got, &err) && run_on_board(&runner, &got.run, &err);
    GByteArray *reply = lr_channel_begin(&peer->channel, LR_REPLY, request->header.id);
    if (ok)
        lr_put_run_outcome(reply, &got.run);
    else
        lr_channel_fail(&peer->channel, &err);
    lr_channel_end(&peer->channel);
    lr_run_clear(&got);
}
