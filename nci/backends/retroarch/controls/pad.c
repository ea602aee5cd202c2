#include "backends/retroarch/controls/pad.h"

#include "backends/retroarch/controls/menu_check.h"
#include "backends/retroarch/states/states.h"

static bool hold_and_pause(struct ra_sequencer *sequencer, int buttons, struct emu_error *err)
{
    return ra_buttons_hold(sequencer, 0, (uint16_t)buttons, RA_BY_RETURN, err) &&
           ra_sequencer_do(sequencer, STEP_ENSURE, EMU_STATE_PAUSED, err);
}

static bool fail_start(const struct ra_sequencer *sequencer, const struct emu_error *cause,
                       struct emu_error *err)
{
    return emu_fail(err, cause->code,
                    "Start resumes a paused RetroArch %s, which takes a saved state to undo: %s",
                    sequencer->game.version, cause->text);
}

static bool hold_start(struct ra_sequencer *sequencer, uint16_t buttons, struct emu_error *err)
{
    struct emu_error failure;
    g_autoptr(ra_places) places = ra_places_of_states(sequencer->ra, &sequencer->game, &failure);
    if (places && ra_states_undo_frames_of(sequencer, places, hold_and_pause, buttons, &failure))
        return true;
    return fail_start(sequencer, &failure, err);
}

static bool press_start(struct ra_sequencer *sequencer, uint16_t buttons, struct emu_error *err)
{
    if (ra_buttons_start_would_resume(sequencer))
        return hold_start(sequencer, buttons, err);
    bool was_paused = sequencer->state == EMU_STATE_PAUSED;
    if (!ra_menu_check(sequencer, err) ||
        !ra_buttons_hold(sequencer, 0, buttons, RA_BY_RETURN, err))
        return false;
    if (was_paused && sequencer->state == EMU_STATE_PLAYING)
        return emu_fail(err, EMU_BUSY,
                        "Start has resumed the game, as it does with pause_on_disconnect; turn "
                        "that setting off");
    return true;
}

bool ra_pad_set(struct ra_sequencer *sequencer, int player, uint16_t buttons,
                enum ra_arrival arrival, struct emu_error *err)
{
    unsigned pressed = buttons & ~ra_remembered_get(&sequencer->ra->remembered).held[player];
    if (player > 0 || !pressed)
        return ra_buttons_hold(sequencer, player, buttons, arrival, err);
    if (pressed & RA_BUTTON_START)
        return press_start(sequencer, buttons, err);
    return ra_menu_check(sequencer, err) && ra_buttons_hold(sequencer, 0, buttons, arrival, err);
}

bool ra_pad_hold(void *backend, int player, uint16_t buttons, struct emu_error *err)
{
    struct ra_sequencer sequencer;
    return ra_sequencer_begin_blind(&sequencer, backend, err) &&
           ra_pad_set(&sequencer, player, buttons, RA_BY_RETURN, err);
}

/* Only this machine's ports can be seen without sending a press. */
static bool check_port(struct retroarch *ra, int player, struct emu_error *err)
{
    int port = 0;
    if (!ra_buttons_port(ra, player, &port, err))
        return false;
    if (!net_is_loopback(&ra->address) || net_find_udp_listener(port, &(struct net_listener){0}))
        return true;
    /* A RetroArch that does not run at all is the better reason. */
    struct ra_sequencer sequencer;
    return ra_sequencer_begin_blind(&sequencer, ra, err) && ra_buttons_fail_off(player, port, err);
}

static bool check_start(struct retroarch *ra, struct emu_error *err)
{
    struct ra_sequencer sequencer;
    struct emu_error failure;
    if (!ra_sequencer_begin(&sequencer, ra, NULL, err))
        return false;
    if (!ra_release_of(sequencer.game.version)->start_resumes)
        return true;
    g_autoptr(ra_places) places = ra_places_of_states(ra, &sequencer.game, &failure);
    return places || fail_start(&sequencer, &failure, err);
}

bool ra_pad_check(void *backend, int player, uint16_t buttons, struct emu_error *err)
{
    if (!check_port(backend, player, err))
        return false;
    return player > 0 || !(buttons & RA_BUTTON_START) || check_start(backend, err);
}

bool ra_pad_held(void *backend, int player, uint16_t *buttons, struct emu_error *err)
{
    struct retroarch *ra = backend;
    if (!ra_ping(ra->link, err))
        return false;
    *buttons = ra_remembered_get(&ra->remembered).held[player];
    return true;
}
