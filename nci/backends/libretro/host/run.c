#include "backends/libretro/host/run.h"

#include "backends/libretro/binding_codec.h"
#include "backends/libretro/host/spaces.h"
#include "model/frame_loop.h"

struct runner {
    struct stage *stage;
    struct peer *peer;
    run_between_fn *between;
    void *data;
};

static bool hold(void *data, int player, uint16_t buttons, struct emu_error *err)
{
    (void)err;
    const struct runner *runner = data;
    runner->stage->board->run_began = true;
    stage_hold(runner->stage, runner->peer, player, buttons);
    return true;
}

static bool step(void *data, uint32_t frames, struct emu_error *err)
{
    const struct runner *runner = data;
    for (uint32_t i = 0; i < frames; i++) {
        if (!runner->between(runner->data, err))
            return false;
        stage_run_frame(runner->stage);
        runner->stage->board->run_frames++;
    }
    return true;
}

static bool run_on_board(struct runner *runner, struct run *run, struct emu_error *err)
{
    struct lr_board *board = runner->stage->board;
    board->paused = true;
    board->run_frames = 0;
    board->run_began = board->run_stopped = false;
    board->runs++;
    board->changes++;
    bool ok = frame_loop(run, &(struct machine){runner, hold, step, spaces_exchange}, err);
    board->run_began = run->began;
    board->run_stopped = run->stopped;
    board->changes++;
    return ok;
}

bool run_serve(struct stage *stage, struct peer *peer, struct lr_reader *request,
               run_between_fn *between, void *data, struct emu_error *err)
{
    struct lr_run head;
    LR_GET(request, head);
    size_t size = (size_t)MIN(head.input_count, request->left) * sizeof(struct run_input);
    const uint8_t *sent = lr_get_bytes(request, size);
    if (!sent)
        return emu_fail(err, EMU_IO, "a script arrived cut short");
    g_autofree struct run_input *inputs = g_memdup2(sent, size);
    g_autoptr(GPtrArray) probes = head.has_probes ? lr_get_bindings(request, err) : NULL;
    if (head.has_probes && !probes)
        return false;

    struct run run = {inputs, size / sizeof *inputs, head.player, .probes = probes};
    struct condition stop = {.filter = head.filter};
    if (probes && (unsigned)head.stop_probe < probes->len) {
        stop.probe = probes->pdata[head.stop_probe];
        run.stop = &stop;
    }
    bool ok = run_on_board(&(struct runner){stage, peer, between, data}, &run, err);
    g_free(stop.start);
    return ok;
}
