#include "emulator/run.h"

#include "emulator/access.h"
#include "emulator/control.h"
#include "emulator/private.h"

/* The machine for a back end that does not run the loop itself. */
struct driver {
    struct emu *emu;
    uint64_t generation;
    const struct run *run;
    uint32_t length;
};

static bool hold(void *data, int player, uint16_t buttons, struct emu_error *err)
{
    return emu_hold(((struct driver *)data)->emu, player, buttons, err);
}

static bool step(void *data, uint32_t frames, struct emu_error *err)
{
    const struct driver *driver = data;
    task_progress_within(driver->emu->loop, driver->run->frames, driver->length);
    bool ok = emu_step(driver->emu, frames, err);
    task_progress_within(driver->emu->loop, 0, 0);
    return ok;
}

static bool exchange(void *data, struct access *accesses, size_t count, struct emu_error *err)
{
    const struct driver *driver = data;
    return emu_access(driver->emu, driver->generation, accesses, count, 0, err);
}

static bool run_paused(struct emu *emu, uint64_t generation, struct run *run, struct emu_error *err)
{
    if (!emu->type->run || (run->trace && !emu->type->run_traces)) {
        struct driver driver = {emu, generation, run, run_length(run)};
        return frame_loop(run, &(struct machine){&driver, hold, step, exchange}, err);
    }
    emu->changes++;
    bool ok = emu->type->run(emu->backend, generation, run, err);
    emu->changes++;
    return ok;
}

bool emu_run(struct emu *emu, uint64_t generation, struct run *run, struct emu_error *err)
{
    run->frames = 0;
    run->stopped = run->began = false;
    if (!emu_may_change(emu, err) || !emu_lock(emu, err))
        return false;

    bool ok = emu_pause(emu, true, NULL, err) && run_paused(emu, generation, run, err);
    if (run->began && run->player != RUN_NO_PLAYER) {
        task_shield(emu->loop);
        ok = emu_hold(emu, run->player, 0, ok ? err : NULL) && ok;
        task_unshield(emu->loop);
    }
    emu_unlock(emu);
    return ok;
}
