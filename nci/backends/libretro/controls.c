#include "backends/libretro/controls.h"

#include "backends/libretro/client.h"
#include "backends/libretro/run_codec.h"
#include "emulator/status.h"

bool lr_pause(void *backend, bool paused, bool *was_paused, struct emu_error *err)
{
    g_auto(lr_call) call = lr_call_new(LR_PAUSE);
    LR_PUT(call.request, paused);
    if (!lr_act(backend, &call, err))
        return false;
    LR_GET(&call.reply.body, *was_paused);
    return true;
}

/* The board has a run's frames, so that they are known even if the core crashes. */
struct onlooker {
    struct loop *loop;
    const struct lr_board *board;
    uint64_t runs_before;
    uint32_t length, seen;
    uint64_t pulse;
};

static bool has_started(const struct onlooker *onlooker)
{
    return onlooker->board->runs != onlooker->runs_before;
}

static bool report_progress(void *data)
{
    struct onlooker *onlooker = data;
    uint32_t frames = has_started(onlooker) ? onlooker->board->run_frames : 0;
    if (frames > onlooker->seen)
        task_progress(onlooker->loop, frames, onlooker->length);
    onlooker->seen = frames;
    uint64_t before = onlooker->pulse;
    onlooker->pulse = onlooker->board->pulse;
    return onlooker->pulse != before;
}

bool lr_run(void *backend, uint64_t generation, struct run *run, struct emu_error *err)
{
    struct lr *lr = backend;
    g_autoptr(lr_line) player = lr_player(lr, err);
    if (!player || !emu_require_generation(generation, player->generation, err))
        return false;
    const struct lr_board *board = player->board;
    struct onlooker onlooker = {lr->loop, board, board->runs, .length = run->length,
                                .seen = run->at.frames};
    g_auto(lr_call) call = lr_call_new(LR_RUN);
    call.acts = true;
    call.progress = report_progress;
    call.data = &onlooker;
    lr_put_run(call.request, run);
    bool ok = lr_call_on(lr, player, &call, err);
    if (has_started(&onlooker)) {
        run->at.frames = board->run_frames;
        run->at.began = board->run_began;
        report_progress(&onlooker);
    }
    if (ok)
        lr_get_run_outcome(&call.reply.body, run);
    return ok;
}

bool lr_step(void *backend, uint32_t frames, uint32_t *stepped, struct emu_error *err)
{
    struct run_input idle = {.frames = frames};
    struct run run = {.inputs = &idle, .input_count = 1, .length = frames};
    bool ok = lr_run(backend, EMU_ANY_GENERATION, &run, err);
    *stepped = run.at.frames;
    return ok;
}

bool lr_hold(void *backend, int player, uint16_t buttons, struct emu_error *err)
{
    g_auto(lr_call) call = lr_call_new(LR_HOLD);
    LR_PUT(call.request, player);
    LR_PUT(call.request, buttons);
    return lr_act(backend, &call, err);
}

bool lr_held(void *backend, int player, uint16_t *buttons, struct emu_error *err)
{
    g_autoptr(lr_line) line = lr_player(backend, err);
    if (!line)
        return false;
    *buttons = line->board->pads[player];
    return true;
}

bool lr_reset(void *backend, struct emu_error *err)
{
    g_auto(lr_call) call = lr_call_new(LR_RESET);
    return lr_act(backend, &call, err);
}
