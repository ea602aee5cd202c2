#include "backends/retroarch/states/slots.h"

#include "backends/common/paths.h"
#include "backends/retroarch/states/state_backup.h"

bool ra_slots_advance_on_save(struct retroarch *ra)
{
    g_autoptr(ra_settings) settings = ra_settings_now(ra);
    return ra_settings_on(settings, "savestate_auto_index", false);
}

int ra_slots_believed(struct retroarch *ra, const struct ra_places *places,
                      const struct emu_status *status)
{
    struct ra_facts facts = ra_remembered_get(&ra->remembered);
    /* Where the starting slot is not the configured one, the newest state is the best guess. */
    if (!facts.has_slot && !ra_release_of(status->version)->slot_per_game &&
        !ra_slots_advance_on_save(ra)) {
        g_autoptr(ra_settings) settings = ra_settings_now(ra);
        facts.slot =
            ra_config_number(&settings->config, "state_slot", EMU_SLOT_AUTO, EMU_SLOT_MAX, 0);
        facts.slot_time = ra->started;
    }
    if (!places || ra_backup_is_open(places))
        return facts.slot;

    g_autoptr(GPtrArray) paths = ra_places_files(places);
    for (unsigned i = 0; i < paths->len; i++) {
        int slot = 0;
        int64_t modified = ra_paths_modified(paths->pdata[i]);
        /* RetroArch writes the auto slot by itself. */
        if (ra_places_slot_of(places, paths->pdata[i], &slot) && slot != EMU_SLOT_AUTO &&
            modified > facts.slot_time) {
            facts.slot = slot;
            facts.slot_time = modified;
        }
    }
    return facts.slot;
}

bool ra_slots_move(struct ra_sequencer *sequencer, int *slot, int goal, bool with_frames,
                   struct emu_error *err)
{
    while (*slot != goal) {
        bool up = *slot < goal;
        unsigned key = up ? KEY_SLOT_PLUS : KEY_SLOT_MINUS;
        const struct ra_step alone[] = {{STEP_PRESS, key}, {STEP_END, 0}};
        const struct ra_step in_frames[] = {
            {STEP_PRESS, KEY_ADVANCE}, /* in which the key is seen to be up */
            {STEP_PRESS, KEY_ADVANCE | key},
            {STEP_END, 0},
        };
        if (!ra_sequencer_run(sequencer, with_frames ? in_frames : alone, err))
            return false;
        *slot += up ? 1 : -1;
        ra_remembered_set_slot(&sequencer->ra->remembered, *slot);
    }
    return true;
}

bool ra_slots_check_shift(int slot, int by, struct emu_error *err)
{
    if (slot + by < 0 || slot + by > EMU_SLOT_MAX)
        return emu_fail(err, EMU_RANGE, "slot %d is selected, and slots go from 0 to %d", slot,
                        EMU_SLOT_MAX);
    return true;
}
