#include "backends/retroarch/releases.h"

/* While paused, most keys are heard only along with a frame advance. A state saved that way is of
 * before the frame; one loaded that way replaces the frame's result. */
static const struct step save_with_frame[] = {{STEP_PRESS, KEY_ADVANCE | KEY_SAVE}, {STEP_END, 0}};
static const struct step save_alone[] = {{STEP_PRESS, KEY_SAVE}, {STEP_END, 0}};
static const struct step load_with_frame[] = {{STEP_PRESS, KEY_ADVANCE | KEY_LOAD}, {STEP_END, 0}};

static const struct step reset_once[] = {{STEP_PRESS, KEY_ADVANCE | KEY_RESET}, {STEP_END, 0}};

/* 1.20.0 resumes on a reset. */
static const struct step reset_and_pause[] = {
    {STEP_PRESS, KEY_ADVANCE | KEY_RESET},
    {STEP_ENSURE, EMU_STATE_PAUSED},
    {STEP_END, 0},
};

/* 1.22.2 wants a reset confirmed by a second press. */
static const struct step reset_twice[] = {
    {STEP_PRESS, KEY_ADVANCE | KEY_RESET},
    {STEP_ENSURE, EMU_STATE_PAUSED},
    {STEP_PRESS, KEY_ADVANCE | KEY_RESET},
    {STEP_ENSURE, EMU_STATE_PAUSED},
    {STEP_END, 0},
};

/* Releases that were not measured get the row that is safe for both their neighbours. */
static const struct release releases[] = {
    {1, 21, save_alone, load_with_frame, reset_twice, .thumbnails = true},
    {1, 20, save_alone, load_with_frame, reset_and_pause, .thumbnails = false},
    {1, 15, save_with_frame, load_with_frame, reset_and_pause, .save_runs_a_frame = true},
    {0, 0, save_with_frame, load_with_frame, reset_once, .save_runs_a_frame = true},
};

const struct release *release_of(const char *version)
{
    char *rest = NULL;
    uint64_t major = g_ascii_strtoull(version, &rest, 10);
    uint64_t minor = *rest == '.' ? g_ascii_strtoull(rest + 1, NULL, 10) : 0;
    const struct release *release = releases;
    while (major < release->major || (major == release->major && minor < release->minor))
        release++;
    return release;
}
