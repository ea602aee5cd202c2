#include "backends/retroarch/controls/pad.h"

#include "backends/retroarch/controls/menu_check.h"
#include "backends/retroarch/input/buttons.h"
#include "backends/retroarch/states/states.h"

static bool hold_and_pause(struct ra_sequencer *sequencer, int buttons, struct emu_error *err)
{
    return ra_buttons_hold(sequencer, 0, (uint16_t)buttons, err) &&
           ra_sequencer_do(sequencer, STEP_ENSURE, EMU_STATE_PAUSED, err);
}

static bool hold_start(struct ra_sequencer *sequencer, uint16_t buttons, struct emu_error *err)
{
    struct emu_error failure;
    g_autoptr(ra_places) places = ra_places_of_states(sequencer->ra, &sequencer->game, &failure);
    if (places && ra_states_undo_frames_of(sequencer, places, hold_and_pause, buttons, &failure))
        return true;
    return emu_fail(err, failure.code,
                    "Start resumes a paused RetroArch %s, which takes a saved state to undo: %s",
                    sequencer->game.version, failure.text);
}

bool ra_pad_hold(void *backend, int player, uint16_t buttons, struct emu_error *err)
{
    struct retroarch *ra = backend;
    struct ra_sequencer sequencer;
    if (!ra_sequencer_begin_blind(&sequencer, ra, err))
        return false;
    unsigned pressed = buttons & ~ra_remembered_get(&ra->remembered).held[player];
    if (player > 0 || !pressed)
        return ra_buttons_hold(&sequencer, player, buttons, err);
    if (pressed & RA_BUTTON_START && ra_buttons_start_would_resume(&sequencer))
        return hold_start(&sequencer, buttons, err);

    if (!ra_menu_check(&sequencer, err) || !ra_buttons_hold(&sequencer, player, buttons, err))
        return false;
    if (pressed & RA_BUTTON_START && sequencer.game.state == EMU_STATE_PAUSED &&
        sequencer.state == EMU_STATE_PLAYING)
        return emu_fail(err, EMU_BUSY,
                        "Start has resumed the game, as it does with pause_on_disconnect; turn "
                        "that setting off");
    return true;
}

bool ra_pad_held(void *backend, int player, uint16_t *buttons, struct emu_error *err)
{
    struct retroarch *ra = backend;
    if (!ra_ping(ra->link, err))
        return false;
    *buttons = ra_remembered_get(&ra->remembered).held[player];
    return true;
}
