#include "emulator/observers.h"

#include "emulator/private.h"

void emu_observe(struct emu *emu, struct emu_observer *observer)
{
    g_queue_push_tail(&emu->observers, observer);
}

void emu_unobserve(struct emu *emu, struct emu_observer *observer)
{
    g_queue_remove(&emu->observers, observer);
}

uint64_t emu_frames_observed(const struct emu *emu)
{
    return emu->frames_observed;
}

uint64_t emu_observed_runs(const struct emu *emu)
{
    return emu->observed_runs;
}
