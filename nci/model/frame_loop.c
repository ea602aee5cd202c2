#include "model/frame_loop.h"

/* The most frames between two looks at the clock. */
#define TIMED_STRIDE 16U

struct pass {
    struct run *run;
    const struct machine *machine;
    bool holding; /* `held` is what the pads have */
    uint16_t held[RUN_PADS];
    struct emu_error *err;
};

static bool advance(struct pass *pass, uint32_t frames, const GPtrArray *probes)
{
    struct run_place *at = &pass->run->at;
    uint32_t ran = 0;
    bool ok = pass->machine->advance(pass->machine->data, frames, probes, &ran, pass->err);
    at->frames += ran;
    at->input_frames += ran;
    return ok;
}

static bool see_whether_to_stop(struct pass *pass)
{
    struct run *run = pass->run;
    bool met = false;
    if (run->stop && !condition_check(run->stop, &run->senses, &met, pass->err))
        return false;
    if (met)
        run->at.end = RUN_STOPPED;
    return !run->trace || run->trace(run, pass->err);
}

static bool hold(struct pass *pass, const struct run_input *input)
{
    for (int pad = 0; pad < RUN_PADS; pad++) {
        uint16_t buttons = input->buttons[pad];
        if (!(pass->run->pads & 1U << pad) || (pass->holding && pass->held[pad] == buttons))
            continue;
        if (!pass->machine->hold(pass->machine->data, pad, buttons, pass->err))
            return false;
        pass->held[pad] = buttons;
    }
    pass->holding = true;
    return true;
}

/* Frames that nobody looks between cost less in one step. */
static uint32_t stride_of(const struct run *run, const struct run_input *input)
{
    uint32_t left = input->frames - run->at.input_frames;
    if (run->stop || run->trace || input->kind == RUN_UNTIL)
        return 1;
    return run->deadline ? MIN(left, TIMED_STRIDE) : left;
}

/* `until` may be NULL. `probes` are its own and those of the run's `stop`. */
static bool run_frames(struct pass *pass, const struct run_input *input, struct condition *until,
                       const GPtrArray *probes)
{
    struct run *run = pass->run;
    for (;;) {
        bool met = false;
        if (until && !condition_check(until, &run->senses, &met, pass->err))
            return false;
        if (met)
            return true;
        if (run->at.input_frames == input->frames) {
            run->at.end = until ? RUN_EXPIRED : RUN_FINISHED;
            return true;
        }
        if (run->deadline && g_get_monotonic_time() >= run->deadline) {
            run->at.end = RUN_OUT_OF_TIME;
            return true;
        }
        if (!hold(pass, input) || !advance(pass, stride_of(run, input), probes) ||
            !see_whether_to_stop(pass))
            return false;
        if (run->at.end == RUN_STOPPED)
            return true;
    }
}

static const GPtrArray *probes_of_stop(const struct run *run)
{
    return run->stop ? run->stop->probes : NULL;
}

static bool run_until(struct pass *pass, const struct run_input *input)
{
    struct condition *until = pass->run->conditions->pdata[input->condition];
    g_autoptr(GPtrArray) probes = g_ptr_array_new();
    g_ptr_array_extend(probes, until->probes, NULL, NULL);
    if (pass->run->stop)
        g_ptr_array_extend(probes, pass->run->stop->probes, NULL, NULL);
    condition_restart(until);
    return advance(pass, 0, until->probes) && run_frames(pass, input, until, probes);
}

static uint64_t work_done(const struct run_place *at)
{
    return (uint64_t)at->frames + at->looks;
}

static void begin_group(struct run_place *at)
{
    g_assert(at->depth < RUN_DEPTH_LIMIT);
    at->groups[at->depth++] = (struct run_group){.first = at->input + 1, .done = work_done(at)};
}

/* Returns the input that comes next. After a round in which nothing happened, nothing would. */
static uint32_t end_round(struct run_place *at, const struct run_input *end)
{
    g_assert(at->depth > 0);
    struct run_group *group = &at->groups[at->depth - 1];
    if (++group->round == end->rounds || group->done == work_done(at)) {
        at->depth--;
        return at->input + 1;
    }
    group->done = work_done(at);
    return group->first;
}

static bool run_input(struct pass *pass)
{
    struct run *run = pass->run;
    struct run_place *at = &run->at;
    const struct run_input *input = &run->inputs[at->input];
    uint32_t next = at->input + 1;
    at->input_frames = 0;
    switch (input->kind) {
    case RUN_HOLD:
        if (!run_frames(pass, input, NULL, probes_of_stop(run)))
            return false;
        break;
    case RUN_UNTIL:
        if (!run_until(pass, input))
            return false;
        break;
    case RUN_LOOK:
        if (run->looks) {
            at->looks++;
            at->end = RUN_AT_LOOK;
        }
        break;
    case RUN_GROUP:
        begin_group(at);
        break;
    case RUN_GROUP_END:
        next = end_round(at, input);
        break;
    }
    if (at->end == RUN_FINISHED || at->end == RUN_AT_LOOK)
        at->input = next;
    return true;
}

bool frame_loop(struct run *run, const struct machine *machine, struct emu_error *err)
{
    struct pass pass = {.run = run, .machine = machine, .err = err};
    run->at.end = RUN_FINISHED;
    if (!run->at.began) {
        if (!advance(&pass, 0, probes_of_stop(run)) || !see_whether_to_stop(&pass))
            return false;
        run->at.began = run->at.end != RUN_STOPPED;
    }
    while (run->at.input < run->input_count && run->at.end == RUN_FINISHED) {
        if (!run_input(&pass))
            return false;
    }
    return true;
}
