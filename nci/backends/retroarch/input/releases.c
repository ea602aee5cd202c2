#include "backends/retroarch/input/releases.h"

#include "backends/retroarch/link/wire.h"

/* 1.20.0 and 1.22.2 resume on a load key that comes right after a stepped frame. */
#define SETTLE_POLLS 3

const struct ra_step ra_steps_to_advance[] = {{STEP_PRESS, KEY_ADVANCE}, {STEP_END, 0}};

/* 1.14.0 hears most keys, while paused, only along with a frame advance; so do later releases once
 * a frame has been stepped. A state saved that way is of before the frame; one loaded that way
 * replaces the frame's result. Such a key is also seen to be up again only in a frame, so a plain
 * one comes before it, or where that would spoil it, after. */
const struct ra_step ra_steps_to_save[] = {
    {STEP_PRESS, KEY_ADVANCE | KEY_SAVE},
    {STEP_PRESS, KEY_ADVANCE},
    {STEP_END, 0},
};

const struct ra_step ra_steps_to_load[] = {
    {STEP_PRESS, KEY_ADVANCE},
    {STEP_WAIT, SETTLE_POLLS},
    {STEP_PRESS, KEY_ADVANCE | KEY_LOAD},
    {STEP_END, 0},
};

static const struct ra_step reset_once[] = {
    {STEP_PRESS, KEY_ADVANCE | KEY_RESET},
    {STEP_ENSURE, EMU_STATE_PAUSED},
    {STEP_WAIT, 1}, /* for the frame to end */
    {STEP_END, 0},
};

/* 1.20.0 resumes on a reset, whatever comes with it. The next poll is the first frame's. */
static const struct ra_step reset_and_pause[] = {
    {STEP_LEAD, KEY_ADVANCE | KEY_RESET},
    {STEP_PRESS, KEY_PAUSE},
    {STEP_ENSURE, EMU_STATE_PAUSED},
    {STEP_END, 0},
};

/* 1.22.2 resets only on a press that closely follows another. */
static const struct ra_step reset_twice[] = {
    {STEP_WAIT, SETTLE_POLLS},
    {STEP_PRESS, KEY_ADVANCE | KEY_RESET},
    {STEP_ENSURE, EMU_STATE_PAUSED},
    {STEP_WAIT, SETTLE_POLLS},
    {STEP_PRESS, KEY_ADVANCE | KEY_RESET},
    {STEP_ENSURE, EMU_STATE_PAUSED},
    {STEP_WAIT, 1},
    {STEP_END, 0},
};

/* 1.14.0, 1.20.0 and 1.22.2 were measured. Where each difference began is from the source. */
static const struct ra_release releases[] = {
    {1, 22, reset_twice, .reset_presses = 2, .hears_when_paused = true, .thumbnails = true,
     .slot_per_game = true, .sorts_by_core = true, .status_needs_info = true},
    {1, 15, reset_and_pause, .reset_presses = 1, .hears_when_paused = true, .sorts_by_core = true,
     .status_needs_info = true},
    {0, 0, reset_once, .reset_presses = 1, .start_resumes = true},
};

const struct ra_release *ra_release_of(const char *version)
{
    char *rest = NULL;
    uint64_t major = g_ascii_strtoull(version, &rest, 10);
    uint64_t minor = *rest == '.' ? g_ascii_strtoull(rest + 1, NULL, 10) : 0;
    const struct ra_release *release = releases;
    while (major < release->major || (major == release->major && minor < release->minor))
        release++;
    return release;
}
