#include "backends/retroarch/controls/stale_picture.h"

#include "backends/common/paths.h"
#include "backends/common/saved_files.h"
#include "backends/common/state_file.h"
#include "backends/retroarch/controls/ram_sample.h"
#include "backends/retroarch/input/stale_mark.h"
#include "backends/retroarch/states/slots.h"
#include "base/file.h"
#include "base/work.h"

#define THUMBNAIL_LIMIT ((size_t)16 * 1024 * 1024)
/* A thumbnail is written just after its state. Any other was left by an earlier one. */
#define THUMBNAIL_DELAY (10 * SECONDS)

static const char own_picture[] =
    "This is the picture that was stored in the loaded state; RetroArch has drawn none since.";
static const char thumbnail[] =
    "This is the loaded state's thumbnail, which can be a few frames later than the state; "
    "RetroArch has drawn no picture since the load.";
static const char before_load[] =
    "NOT CURRENT: this picture is from before the load, as RetroArch draws only when a frame runs. "
    "Run one frame to see the loaded game.";
static const char perhaps_before_load[] =
    "PERHAPS NOT CURRENT: no frame is known to have run since a state was loaded, and RetroArch "
    "draws only when one does. Run one frame to be sure.";
static const char ahead[] =
    "This picture can be a few frames later than the game: a paused RetroArch had to run those to "
    "save or to change its slot, and they were taken back.";

/* NULL on failure. Leaves out the stripe that each process picks for itself, which comes last. */
static char *digest_memory(struct ra_sequencer *sequencer, struct emu_error *err)
{
    g_auto(ra_ram_sample) sample = {0};
    size_t own = sequencer->ra->frames.lively.length;
    if (!ra_ram_sample_take(&sample, sequencer, false, err))
        return NULL;
    return g_compute_checksum_for_data(G_CHECKSUM_MD5, sample.before, sample.size - own);
}

static void note(struct ra_sequencer *sequencer, const char *path)
{
    if (sequencer->state != EMU_STATE_PAUSED)
        return;
    g_auto(ra_stale_mark) mark = {
        .kind = RA_STALE_LOADED,
        .game = g_strdup(sequencer->game.game),
        .state = g_strdup(path),
        .stamp = path ? ra_files_stamp(path) : NULL,
    };
    task_shield(sequencer->ra->loop);
    mark.memory = digest_memory(sequencer, NULL);
    task_unshield(sequencer->ra->loop);
    ra_stale_mark_set(sequencer->ra, &mark);
}

/* NULL where several cores have a file for the slot. */
static const char *only_file_of(const struct ra_places *places, const GPtrArray *files, int slot)
{
    const char *found = NULL;
    for (unsigned i = 0; i < files->len; i++) {
        int its = 0;
        if (!ra_places_slot_of(places, files->pdata[i], &its) || its != slot)
            continue;
        if (found)
            return NULL;
        found = files->pdata[i];
    }
    return found;
}

void ra_stale_note_slot(struct ra_sequencer *sequencer, const struct ra_places *places, int slot)
{
    if (!places) {
        note(sequencer, NULL);
        return;
    }
    if (slot == EMU_SLOT_CURRENT)
        slot = ra_slots_believed(sequencer->ra, places, &sequencer->game);
    g_autoptr(GPtrArray) files = ra_places_files(places);
    note(sequencer, only_file_of(places, files, slot));
}

struct keeping {
    GBytes *state;
    const char *path;
};

static bool keep_job(void *data, struct emu_error *err)
{
    const struct keeping *job = data;
    struct lr_state about;
    g_autoptr(GBytes) plain = lr_state_decode(job->state, &about, err);
    if (!plain || about.picture.width == 0)
        return false;
    return file_write_unsynced(job->path, g_bytes_get_data(job->state, NULL),
                               g_bytes_get_size(job->state), err);
}

void ra_stale_note_bytes(struct ra_sequencer *sequencer, GBytes *state)
{
    if (sequencer->state != EMU_STATE_PAUSED)
        return;
    g_autofree char *path = ra_stale_mark_state_path(sequencer->ra);
    bool kept = work_run(sequencer->ra->loop, keep_job, &(struct keeping){state, path}, NULL);
    note(sequencer, kept ? path : NULL);
}

static GBytes *picture_in_state(const char *path)
{
    GString *content = file_read(path, LR_STATE_LIMIT, NULL);
    if (!content)
        return NULL;
    struct lr_state about;
    g_autoptr(GBytes) file = g_string_free_to_bytes(content);
    g_autoptr(GBytes) plain = lr_state_decode(file, &about, NULL);
    return plain ? lr_picture_png(&about.picture, NULL) : NULL;
}

static GBytes *thumbnail_of(const char *state)
{
    g_autofree char *path = g_strconcat(state, ".png", NULL);
    int64_t delay = ra_paths_modified(path) - ra_paths_modified(state);
    if (delay < 0 || delay > THUMBNAIL_DELAY || !ra_files_png_is_whole(path))
        return NULL;
    GString *content = file_read(path, THUMBNAIL_LIMIT, NULL);
    return content ? g_string_free_to_bytes(content) : NULL;
}

struct search {
    const struct ra_stale_mark *mark;
    struct emu_picture *picture;
};

static bool search_job(void *data, struct emu_error *err)
{
    (void)err;
    const struct search *search = data;
    struct emu_picture *picture = search->picture;
    g_autofree char *stamp = ra_files_stamp(search->mark->state);
    if (g_strcmp0(stamp, search->mark->stamp) != 0)
        return true;
    picture->png = picture_in_state(search->mark->state);
    if (picture->png) {
        picture->caveat = own_picture;
        picture->of_window = false;
        return true;
    }
    picture->png = thumbnail_of(search->mark->state);
    if (picture->png)
        picture->caveat = thumbnail;
    return true;
}

bool ra_stale_examine(struct ra_sequencer *sequencer, struct emu_picture *picture,
                      struct emu_error *err)
{
    g_auto(ra_stale_mark) mark = {0};
    if (sequencer->state != EMU_STATE_PAUSED || !ra_stale_mark_get(sequencer->ra, &mark) ||
        !g_str_equal(mark.game, sequencer->game.game))
        return true;
    if (mark.kind == RA_STALE_AHEAD) {
        picture->caveat = ahead;
        return true;
    }
    g_autofree char *memory = digest_memory(sequencer, err);
    if (!memory)
        return false;
    bool untouched = g_str_equal(memory, mark.memory);
    picture->caveat = untouched ? before_load : perhaps_before_load;
    if (!untouched || !mark.state)
        return true;
    return work_run(sequencer->ra->loop, search_job, &(struct search){&mark, picture}, err);
}
