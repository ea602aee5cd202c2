#include "backends/retroarch/controls/menu_check.h"

#include "backends/retroarch/controls/controls.h"
#include "backends/retroarch/controls/ram_sample.h"
#include "backends/retroarch/controls/rhythm.h"
#include "backends/retroarch/states/saving.h"

#define MOTION_POLLS 4
/* Sooner after a frame than this, the menu cannot have opened. */
#define JUST_RAN (30 * MILLISECONDS)

static bool is_moving(struct ra_sequencer *sequencer, bool *moving, struct emu_error *err)
{
    g_auto(ra_ram_sample) sample = {0};
    bool ok = ra_ram_sample_take(&sample, sequencer, false, err);
    for (unsigned polls = 0; ok && !*moving && polls < MOTION_POLLS; polls++)
        ok = ra_ram_sample_compare(&sample, sequencer, moving, err);
    return ok;
}

/* A pause in which the save key is heard has the menu's rhythm, so only that key tells them apart.
 */
static bool try_save_key(struct ra_sequencer *sequencer, bool *heard, struct emu_error *err)
{
    if (!ra_release_of(sequencer->game.version)->hears_when_paused)
        return true;
    g_autoptr(ra_places) places = ra_places_of_states(sequencer->ra, &sequencer->game, err);
    if (!places)
        return false;
    struct ra_state_action action;
    bool ok = ra_state_action_begin(&action, sequencer, places, err) &&
              ra_saving_try_alone(&action, true, heard, err);
    return ra_state_action_end(&action, ok, err);
}

/* The rhythm can be measured only where RetroArch's process is seen. */
static bool check_paused(struct ra_sequencer *sequencer, int unused, struct emu_error *err)
{
    (void)unused;
    struct emu_error failure;
    bool heard = false;
    struct retroarch *ra = sequencer->ra;
    if (!sequencer->watched || ra_rhythm_is_of_pause(ra))
        return true;
    if (!try_save_key(sequencer, &heard, &failure))
        return emu_fail(err, failure.code,
                        "only a trial save can show that RetroArch's menu is closed, unless the "
                        "game is stepped or resumed first: %s",
                        failure.text);
    if (heard || ra_rhythm_is_of_pause(ra))
        return true;
    return task_may_continue(sequencer->ra->loop, err) &&
           ra_sequencer_ignored(sequencer, RA_ASKED_PICTURE, "show its game", err);
}

bool ra_menu_check(struct ra_sequencer *sequencer, struct emu_error *err)
{
    struct retroarch *ra = sequencer->ra;
    if (sequencer->state == EMU_STATE_UNKNOWN || sequencer->began - ra->frames.ran < JUST_RAN)
        return true;
    if (sequencer->state == EMU_STATE_PAUSED)
        return check_paused(sequencer, 0, err);
    bool moving = false;
    if (!is_moving(sequencer, &moving, err))
        return false;
    return moving || ra_while_paused(ra, check_paused, 0, err);
}
