#include "emulator/run.h"

#include "emulator/control.h"
#include "emulator/driver.h"
#include "emulator/private.h"

static bool run_to_next_end(struct emu *emu, uint64_t generation, struct run *run,
                            struct emu_error *err)
{
    if (!emu->type->run || (run->trace && !emu->type->run_traces))
        return emu_drive(emu, generation, run, err);
    if (!run->at.began && !emu_pause(emu, true, NULL, err))
        return false;
    emu->changes++;
    bool ok = emu->type->run(emu->backend, generation, run, err);
    emu->changes++;
    return ok;
}

static bool release_pads(struct emu *emu, unsigned pads, bool ok, struct emu_error *err)
{
    task_shield(emu->loop);
    for (int pad = 0; pad < EMU_PLAYERS; pad++) {
        if (pads & 1U << pad)
            ok = emu_hold(emu, pad, 0, ok ? err : NULL) && ok;
    }
    task_unshield(emu->loop);
    return ok;
}

bool emu_run(struct emu *emu, uint64_t generation, struct run *run, emu_look_fn *look,
             struct emu_error *err)
{
    run->at = (struct run_place){0};
    run->looks = look != NULL;
    if (!emu_may_change(emu, err) || !emu_lock(emu, err))
        return false;

    bool ok = run_to_next_end(emu, generation, run, err);
    while (ok && look && run->at.end == RUN_AT_LOOK)
        ok = look(run, err) && run_to_next_end(emu, generation, run, err);
    if (run->at.began)
        ok = release_pads(emu, run->pads, ok, err);
    emu_unlock(emu);
    return ok;
}

/* Observers need the frames one by one. */
static bool step_locked(struct emu *emu, uint32_t frames, uint32_t *stepped, struct emu_error *err)
{
    if (emu->type->run || emu->observers.length == 0)
        return emu->type->step(emu->backend, frames, stepped, err);
    struct run run = {
        .inputs = &(struct run_input){.frames = frames}, .input_count = 1, .length = frames};
    bool ok = emu_drive(emu, EMU_ANY_GENERATION, &run, err);
    *stepped = run.at.frames;
    return ok;
}

bool emu_step(struct emu *emu, uint32_t frames, struct emu_error *err)
{
    if (frames > emu->limits.frames)
        return emu_fail(err, EMU_RANGE, "at most %u frames can be stepped at once",
                        emu->limits.frames);
    if (!emu_begin_change(emu, err))
        return false;

    uint32_t stepped = 0;
    bool ok = step_locked(emu, frames, &stepped, err);
    if (!ok && err && stepped > 0)
        emu_fail(err, err->code, "after %u of %u frames: %s", stepped, frames, err->text);
    return emu_end_change(emu, ok);
}

bool emu_run_sees_screen(const struct emu *emu)
{
    return emu->type->run && emu->type->video;
}

bool emu_check_buttons(struct emu *emu, int player, uint16_t buttons, struct emu_error *err)
{
    if (!emu->type->check_buttons || buttons == 0)
        return true;
    if (!emu_may_change(emu, err) || !emu_lock(emu, err))
        return false;
    bool ok = emu->type->check_buttons(emu->backend, player, buttons, err);
    emu_unlock(emu);
    return ok;
}
