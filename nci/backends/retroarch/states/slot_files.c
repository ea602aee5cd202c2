#include "backends/retroarch/states/slot_files.h"

#include "backends/common/saved_files.h"
#include "backends/common/state_file.h"
#include "backends/retroarch/generation.h"
#include "backends/retroarch/states/state_backup.h"
#include "base/file.h"
#include "emulator/status.h"

#define PATIENCE (5 * SECONDS)
#define LOOK_AGAIN (10 * MILLISECONDS)

static struct ra_places *find_places(struct retroarch *ra, struct emu_error *err)
{
    struct emu_status status;
    if (!ra_generation_status(ra, &status, err) || !emu_require_game(&status, err))
        return NULL;
    return ra_places_of_states(ra, &status, err);
}

/* Other folders hold other cores' states. Where the settings do not say which is the running
 * core's, a slot is shown only if it has one file. To be freed; NULL if there is none. */
static char *file_of(const struct ra_places *places, const GPtrArray *files, int slot)
{
    g_autofree char *expected = ra_places_slot_path(places, NULL, slot);
    const char *found = NULL;
    for (unsigned i = 0; i < files->len; i++) {
        int its = 0;
        if (!ra_places_slot_of(places, files->pdata[i], &its) || its != slot)
            continue;
        if (expected && !g_str_equal(files->pdata[i], expected))
            continue;
        if (found)
            return NULL;
        found = files->pdata[i];
    }
    return g_strdup(found);
}

/* While a backup is open, a slot's file may be a trial save of ours instead of the player's. */
static bool await_no_backup(struct loop *loop, const struct ra_places *places, int64_t deadline,
                            struct emu_error *err)
{
    while (ra_backup_is_open(places)) {
        if (loop_now() > deadline)
            return emu_fail(err, EMU_TIMEOUT,
                            "a save or load is using the slots' files, or was cut short; try "
                            "again, or save or load a state to put them back");
        if (!task_sleep(loop, LOOK_AGAIN, err))
            return false;
    }
    return true;
}

static int by_number(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b;
}

bool ra_slot_files_occupied(void *backend, GArray *slots, struct emu_error *err)
{
    err = EMU_ERROR_OR_OWN(err);
    struct retroarch *ra = backend;
    g_autoptr(ra_places) places = find_places(ra, err);
    if (!places)
        return err->code == EMU_UNSUPPORTED;
    if (!await_no_backup(ra->loop, places, loop_now() + PATIENCE, err))
        return false;
    g_autoptr(GPtrArray) files = ra_places_files(places);
    for (unsigned i = 0; i < files->len; i++) {
        int slot = 0;
        if (!ra_places_slot_of(places, files->pdata[i], &slot) || slot < 0 || slot > EMU_SLOT_MAX)
            continue;
        g_autofree char *path = file_of(places, files, slot);
        if (g_strcmp0(path, files->pdata[i]) == 0)
            g_array_append_val(slots, slot);
    }
    g_array_sort(slots, by_number);
    return true;
}

bool ra_slot_files_read(void *backend, int slot, GBytes **state, struct emu_error *err)
{
    struct retroarch *ra = backend;
    g_autoptr(ra_places) places = find_places(ra, err);
    if (!places || !await_no_backup(ra->loop, places, loop_now() + PATIENCE, err))
        return false;
    g_autoptr(GPtrArray) files = ra_places_files(places);
    g_autofree char *path = file_of(places, files, slot);
    if (!path)
        return emu_fail(err, EMU_NOT_FOUND, "slot %d is empty for this game and core", slot);

    g_autofree char *before = ra_files_stamp(path);
    g_autoptr(GString) content = file_read_on_worker(ra->loop, path, LR_STATE_LIMIT, err);
    if (!content)
        return false;
    g_autofree char *after = ra_files_stamp(path);
    if (g_strcmp0(before, after) != 0 || ra_backup_is_open(places))
        return emu_fail(err, EMU_TORN, "slot %d was written while it was read; try again", slot);
    *state = g_string_free_to_bytes(g_steal_pointer(&content));
    return true;
}
