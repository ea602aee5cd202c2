#include "emulator/driver.h"

#include "emulator/access.h"
#include "emulator/control.h"
#include "emulator/observers.h"
#include "emulator/private.h"

struct driver {
    struct emu *emu;
    uint64_t generation;
    const struct run *run;
    void *stepper; /* the back end's, once it has been needed */

    bool observed;
    bool greeted;   /* the observers have seen the game before its first frame */
    uint64_t frame; /* for them */

    uint32_t due;  /* frames that the next exchange runs first */
    uint32_t *ran; /* of the advance under way */
};

static bool begin_stepping(struct driver *driver, struct emu_error *err)
{
    if (!driver->stepper)
        driver->stepper = driver->emu->type->stepper->begin(driver->emu->backend, err);
    return driver->stepper != NULL;
}

static bool hold(void *data, int player, uint16_t buttons, struct emu_error *err)
{
    struct driver *driver = data;
    struct emu *emu = driver->emu;
    if (!emu->type->stepper)
        return emu_hold(emu, player, buttons, err);
    emu->holding[player] |= buttons != 0;
    return begin_stepping(driver, err) &&
           emu->type->stepper->hold(driver->stepper, player, buttons, err);
}

/* Runs the frames that are due, and then makes `transfer`, which may be NULL. */
static bool step_then(void *data, struct emu_transfer *transfer, struct emu_error *err)
{
    struct driver *driver = data;
    struct emu *emu = driver->emu;
    const struct backend_stepper *stepper = emu->type->stepper;
    uint32_t frames = driver->due;
    uint32_t stepped = 0;
    bool ok = true;
    driver->due = 0;
    if (frames > 0) {
        task_progress_within(emu->loop, driver->run->at.frames + *driver->ran, driver->run->length);
        emu->changes++;
        if (stepper)
            ok = begin_stepping(driver, err) &&
                 stepper->step(driver->stepper, frames, &stepped, g_steal_pointer(&transfer), err);
        else
            ok = emu->type->step(emu->backend, frames, &stepped, err);
        emu->changes++;
        task_progress_within(emu->loop, 0, 0);
        *driver->ran += stepped;
    }
    return ok && (!transfer || emu_transfer(emu, transfer, err));
}

static bool exchange(void *data, struct access *accesses, size_t count, struct emu_error *err)
{
    const struct driver *driver = data;
    struct emu_transfer transfer = {.generation = driver->generation};
    return emu_access_through(step_then, data, transfer, accesses, count, err);
}

static bool step_and_read(struct driver *driver, uint32_t frames, const GPtrArray *probes,
                          struct emu_error *err)
{
    driver->due = frames;
    if (!probes || probes->len == 0)
        return step_then(driver, NULL, err);
    return bindings_follow(probes, exchange, driver, err);
}

static bool step_observed(struct driver *driver, bool runs, const GPtrArray *probes,
                          struct emu_error *err)
{
    struct emu *emu = driver->emu;
    g_autoptr(GPtrArray) observers = g_ptr_array_new();
    g_autoptr(GPtrArray) bindings = bindings_new();
    for (unsigned i = 0; probes && i < probes->len; i++)
        g_ptr_array_add(bindings, binding_ref(probes->pdata[i]));
    for (GList *link = emu->observers.head; link; link = link->next) {
        struct emu_observer *observer = link->data;
        if (observer->generation != driver->generation)
            continue;
        g_ptr_array_add(observers, observer);
        observer->list(observer, bindings);
    }

    uint32_t before = *driver->ran;
    bool ok = step_and_read(driver, runs, bindings, err);
    driver->frame += *driver->ran - before;
    emu->frames_observed += *driver->ran - before;
    for (unsigned i = 0; ok && i < observers->len; i++) {
        struct emu_observer *observer = observers->pdata[i];
        /* It may have left during a wait. */
        if (g_queue_find(&emu->observers, observer))
            observer->seen(observer, driver->frame, runs);
    }
    return ok;
}

static bool advance(void *data, uint32_t frames, const GPtrArray *probes, uint32_t *ran,
                    struct emu_error *err)
{
    struct driver *driver = data;
    driver->ran = ran;
    if (!driver->observed || (driver->greeted && frames == 0))
        return step_and_read(driver, frames, probes, err);
    if (!driver->greeted && !step_observed(driver, false, probes, err))
        return false;
    driver->greeted = true;
    for (uint32_t i = 0; i < frames; i++) {
        if (!step_observed(driver, true, probes, err))
            return false;
    }
    return true;
}

/* Observers have to know the game and its frame. */
static bool pause_observed(struct driver *driver, struct emu_error *err)
{
    struct emu *emu = driver->emu;
    struct emu_status status;
    if (!emu_status(emu, &status, err))
        return false;
    if (status.state != EMU_STATE_PAUSED &&
        (!emu_pause(emu, true, NULL, err) || !emu_status(emu, &status, err)))
        return false;
    if (driver->generation == EMU_ANY_GENERATION)
        driver->generation = status.generation;
    driver->frame = emu_counts_frames(emu) ? status.frame : emu->frames_observed;
    return true;
}

bool emu_drive(struct emu *emu, uint64_t generation, struct run *run, struct emu_error *err)
{
    struct driver driver = {emu, generation, run, .observed = emu->observers.length > 0};
    if (!(driver.observed ? pause_observed(&driver, err) : emu_pause(emu, true, NULL, err)))
        return false;
    emu->observed_runs += driver.observed;
    bool ok = frame_loop(run, &(struct machine){&driver, hold, advance}, err);
    emu->observed_runs += driver.observed;
    if (driver.stepper)
        emu->type->stepper->end(driver.stepper);
    return ok;
}
