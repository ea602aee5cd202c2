#include "backends/retroarch/states/slots.h"

#include "backends/retroarch/input/releases.h"
#include "backends/retroarch/setup/config.h"
#include "backends/retroarch/states/files.h"
#include "backends/retroarch/states/state_backup.h"

#include <unistd.h>

bool slots_folder(struct retroarch *ra, char **folder, struct emu_error *err)
{
    *folder = NULL;
    if (!net_is_loopback(&ra->address))
        return true;
    g_autoptr(ra_config) config = config_load(ra->options, &ra->address, err);
    if (!config)
        return false;
    if (config_switch(config, "savestates_in_content_dir", false))
        return true;

    g_autofree char *reported = NULL;
    struct emu_error failure;
    if (!ra_setting(ra, "savestate_directory", &reported, &failure))
        return failure.code == EMU_NOT_FOUND || emu_fail(err, failure.code, "%s", failure.text);
    if (g_path_is_absolute(reported) && g_file_test(reported, G_FILE_TEST_IS_DIR) &&
        access(reported, R_OK | X_OK) == 0)
        *folder = g_canonicalize_filename(reported, NULL);
    return true;
}

bool slots_advance_on_save(struct retroarch *ra)
{
    g_autoptr(ra_config) config = config_load(ra->options, &ra->address, NULL);
    return config && config_switch(config, "savestate_auto_index", false);
}

int slots_believed(struct retroarch *ra, const char *folder, const struct emu_status *status)
{
    const char *game = status->game;
    struct note note = notes_get(&ra->notes);
    /* Where the starting slot is not the configured one, the newest state is the best guess. */
    if (!note.has_slot && !release_of(status->version)->slot_per_game &&
        !slots_advance_on_save(ra)) {
        g_autoptr(ra_config) config = config_load(ra->options, &ra->address, NULL);
        note.slot =
            config ? config_number(config, "state_slot", EMU_SLOT_AUTO, EMU_SLOT_MAX, 0) : 0;
        note.slot_time = ra->started;
    }
    if (!folder || shelter_exists(folder, game))
        return note.slot;

    g_autoptr(GPtrArray) paths = files_of_states(folder, game);
    for (unsigned i = 0; i < paths->len; i++) {
        int slot = 0;
        int64_t modified = files_modified(paths->pdata[i]);
        /* RetroArch writes the auto slot by itself. */
        if (files_slot_of(paths->pdata[i], game, &slot) && slot != EMU_SLOT_AUTO &&
            modified > note.slot_time) {
            note.slot = slot;
            note.slot_time = modified;
        }
    }
    return note.slot;
}

bool slots_move(struct sequencer *sequencer, int *slot, int goal, struct emu_error *err)
{
    while (*slot != goal) {
        bool up = *slot < goal;
        const struct step steps[] = {
            {STEP_PRESS, KEY_ADVANCE}, /* in which the key is seen to be up */
            {STEP_PRESS, KEY_ADVANCE | (up ? KEY_SLOT_PLUS : KEY_SLOT_MINUS)},
            {STEP_END, 0},
        };
        if (!sequencer_run(sequencer, steps, err))
            return false;
        *slot += up ? 1 : -1;
        notes_set_slot(&sequencer->ra->notes, *slot);
    }
    return true;
}

bool slots_describe(void *backend, const struct emu_status *status, struct emu_slots *slots,
                    struct emu_error *err)
{
    struct retroarch *ra = backend;
    g_autofree char *folder = NULL;
    if (!slots_folder(ra, &folder, err))
        return false;
    slots->selected = slots_believed(ra, status->game[0] ? folder : NULL, status);
    slots->verified = folder != NULL;
    return true;
}
