#include "backends/retroarch/controls/slot_controls.h"

#include "backends/retroarch/controls/controls.h"
#include "backends/retroarch/controls/frame_check.h"
#include "backends/retroarch/controls/stale_picture.h"
#include "backends/retroarch/states/slots.h"
#include "backends/retroarch/states/state_backup.h"

/* What an unseen save or load is given to finish. */
#define UNSEEN_POLLS 20

/* Sets `*places` to NULL if they cannot be seen. */
static bool find_places(struct retroarch *ra, const struct emu_status *status,
                        struct ra_places **places, struct emu_error *err)
{
    struct emu_error failure;
    *places = ra_places_of_states(ra, status, &failure);
    return *places || failure.code == EMU_UNSUPPORTED ||
           emu_fail(err, failure.code, "%s", failure.text);
}

static bool begin(struct ra_sequencer *sequencer, struct retroarch *ra, struct ra_places **places,
                  struct emu_error *err)
{
    return ra_sequencer_begin(sequencer, ra, NULL, err) &&
           find_places(ra, &sequencer->game, places, err);
}

static bool kept_its_pause(const struct ra_sequencer *sequencer, struct emu_error *err)
{
    return sequencer->game.state != EMU_STATE_PAUSED ||
           ra_sequencer_is_still_paused(sequencer, err);
}

static bool move_on_trust(struct ra_sequencer *sequencer, int goal, struct emu_error *err)
{
    int slot = ra_slots_believed(sequencer->ra, NULL, &sequencer->game);
    return goal == EMU_SLOT_CURRENT || goal == slot ||
           (ra_frames_check_steps(sequencer, ra_steps_to_advance, "change the slot", err) &&
            ra_slots_move(sequencer, &slot, goal, true, err));
}

static bool shift_on_trust(struct ra_sequencer *sequencer, int by, struct emu_error *err)
{
    int slot = ra_slots_believed(sequencer->ra, NULL, &sequencer->game);
    return ra_slots_check_shift(slot, by, err) && move_on_trust(sequencer, slot + by, err);
}

static bool press_on_trust(struct ra_sequencer *sequencer, enum ra_wire_verb verb,
                           struct emu_error *err)
{
    if (verb == WIRE_SAVE_SLOT)
        return ra_frames_check_steps(sequencer, ra_steps_to_save, "save", err);
    /* A load can leave memory just as it was. */
    return ra_frames_check_steps(sequencer, ra_steps_to_advance, "load", err) &&
           ra_sequencer_run(sequencer, ra_steps_to_load, err);
}

static bool act_on_trust(struct ra_sequencer *sequencer, int slot, enum ra_wire_verb verb,
                         struct emu_error *err)
{
    bool named = false;
    if (slot >= 0 && !ra_sequencer_try_command(sequencer, verb, slot, &named, err))
        return false;
    if (!named && !(move_on_trust(sequencer, slot, err) && press_on_trust(sequencer, verb, err)))
        return false;
    return ra_sequencer_do(sequencer, STEP_WAIT, UNSEEN_POLLS, err);
}

/* Whatever is overwritten in a folder that can be seen goes to the replaced states. */
static bool save_on_trust(struct ra_sequencer *sequencer, int slot, struct emu_error *err)
{
    g_autoptr(ra_places) places = ra_places_of_some_states(sequencer->ra, &sequencer->game);
    if (!places)
        return act_on_trust(sequencer, slot, WIRE_SAVE_SLOT, err);
    struct ra_backup backup;
    bool ok = ra_backup_open(&backup, sequencer->ra, places, err) &&
              ra_backup_prepare(&backup, slot, err) && ra_backup_answered(&backup, err) &&
              act_on_trust(sequencer, slot, WIRE_SAVE_SLOT, err);
    return ra_backup_close(&backup, err) && ok;
}

static bool load_on_trust(struct ra_sequencer *sequencer, int slot, struct emu_error *err)
{
    if (!act_on_trust(sequencer, slot, WIRE_LOAD_SLOT, err))
        return false;
    ra_stale_note_slot(sequencer, NULL, slot);
    return true;
}

bool ra_save(void *backend, int slot, struct emu_error *err)
{
    struct ra_sequencer sequencer;
    g_autoptr(ra_places) places = NULL;
    if (!begin(&sequencer, backend, &places, err))
        return false;
    if (!places)
        return ra_while_paused(backend, save_on_trust, slot, err);
    return ra_states_save(&sequencer, places, slot, err) && kept_its_pause(&sequencer, err);
}

bool ra_load(void *backend, int slot, struct emu_error *err)
{
    struct ra_sequencer sequencer;
    g_autoptr(ra_places) places = NULL;
    if (!begin(&sequencer, backend, &places, err))
        return false;
    /* What was known of the game's motion is of another scene now. */
    sequencer.ra->frames.moving = false;
    if (!places)
        return ra_while_paused(backend, load_on_trust, slot, err);
    if (!ra_states_load(&sequencer, places, slot, err))
        return false;
    ra_stale_note_slot(&sequencer, places, slot);
    return kept_its_pause(&sequencer, err);
}

bool ra_select_slot(void *backend, int slot, bool relative, struct emu_error *err)
{
    struct ra_sequencer sequencer;
    g_autoptr(ra_places) places = NULL;
    if (!begin(&sequencer, backend, &places, err))
        return false;
    if (!places)
        return ra_while_paused(backend, relative ? shift_on_trust : move_on_trust, slot, err);
    return ra_states_select(&sequencer, places, slot, relative, err) &&
           kept_its_pause(&sequencer, err);
}

bool ra_describe_slots(void *backend, const struct emu_status *status, struct emu_slots *slots,
                       struct emu_error *err)
{
    g_autoptr(ra_places) places = NULL;
    if (!find_places(backend, status, &places, err))
        return false;
    slots->selected = ra_slots_believed(backend, status->game[0] ? places : NULL, status);
    slots->verified = places != NULL;
    return true;
}
