#include "backends/retroarch/states/state_action.h"

#include "backends/common/saved_files.h"
#include "backends/retroarch/states/slots.h"

#include <sys/stat.h>
#include <unistd.h>

/* A save that is heard and then fails has run frames that nothing can undo, so it is not begun. One
 * that cannot open its file is worse: RetroArch keeps it, and writes it whenever it can. */
static bool check_can_save(const struct ra_state_action *action, struct emu_error *err)
{
    const struct ra_places *places = action->places;
    const char *folder = places->likeliest;
    g_autoptr(ra_settings) settings = ra_settings_now(action->sequencer->ra);
    if (settings->core.surely_missing && settings->core.verdict == RA_INFO_UNLISTED) {
        g_autofree char *fault = ra_core_info_fault(&settings->core);
        return emu_fail(err, EMU_UNSUPPORTED, "no state can be saved: %s", fault);
    }
    struct stat info;
    if (stat(folder, &info) == 0 && (!(info.st_mode & 0222) || access(folder, W_OK) != 0))
        return emu_fail(err, EMU_DENIED,
                        "%s is not writable; run emufs as RetroArch's user, or allow writing there",
                        folder);

    g_autoptr(GPtrArray) files = ra_places_files(places);
    uint64_t largest = 1;
    for (unsigned i = 0; i < files->len; i++)
        largest = MAX(largest, ra_files_footprint(files->pdata[i]));
    if (ra_files_room(folder) < largest)
        return emu_fail(err, EMU_DISK_FULL,
                        "the disk of %s has no room for the state that this action saves; free "
                        "some space",
                        folder);
    return true;
}

bool ra_state_action_begin(struct ra_state_action *action, struct ra_sequencer *sequencer,
                           const struct ra_places *places, struct emu_error *err)
{
    struct retroarch *ra = sequencer->ra;
    *action = (struct ra_state_action){
        .sequencer = sequencer,
        .places = places,
        .selected = ra_slots_believed(ra, places, &sequencer->game),
    };
    bool ok = ra_backup_open(&action->backup, ra, places, err) && check_can_save(action, err) &&
              task_may_continue(ra->loop, err);
    task_shield(ra->loop);
    return ok;
}

bool ra_state_action_end(struct ra_state_action *action, bool ok, struct emu_error *err)
{
    struct retroarch *ra = action->sequencer->ra;
    ra_rewind_end(&action->rewind);
    bool closed = ra_backup_close(&action->backup, err);
    ra_remembered_set_slot(&ra->remembered, action->selected);
    task_unshield(ra->loop);
    g_free(action->saved);
    g_free(action->state);
    g_free(action->thumbnail);
    return ok && closed;
}
