#include "model/frame_loop.h"

uint32_t run_length(const struct run *run)
{
    uint32_t total = 0;
    for (size_t i = 0; i < run->input_count; i++)
        total += run->inputs[i].frames;
    return total;
}

static bool look(struct run *run, const struct machine *machine, struct emu_error *err)
{
    if (run->probes && !bindings_follow(run->probes, machine->exchange, machine->data, err))
        return false;
    if (run->stop && !condition_check(run->stop, &run->stopped, err))
        return false;
    return !run->trace || run->trace(run, err);
}

static bool run_input(struct run *run, const struct run_input *input, const struct machine *machine,
                      struct emu_error *err)
{
    if (run->player != RUN_NO_PLAYER &&
        !machine->hold(machine->data, run->player, input->buttons, err))
        return false;

    /* Frames that nobody looks between cost less in one step. */
    uint32_t stride = run->probes || run->trace ? 1 : input->frames;
    for (uint32_t done = 0; done < input->frames && !run->stopped; done += stride) {
        if (!machine->step(machine->data, stride, err))
            return false;
        run->frames += stride;
        if (!look(run, machine, err))
            return false;
    }
    return true;
}

bool frame_loop(struct run *run, const struct machine *machine, struct emu_error *err)
{
    if (!look(run, machine, err))
        return false;
    run->began = !run->stopped;
    for (size_t i = 0; i < run->input_count && !run->stopped; i++) {
        if (!run_input(run, &run->inputs[i], machine, err))
            return false;
    }
    return true;
}
