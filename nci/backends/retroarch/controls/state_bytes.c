#include "backends/retroarch/controls/state_bytes.h"

#include "backends/common/state_file.h"
#include "backends/retroarch/controls/stale_picture.h"
#include "backends/retroarch/generation.h"
#include "backends/retroarch/states/loading.h"
#include "backends/retroarch/states/saving.h"
#include "base/file.h"
#include "base/work.h"

#include <string.h>

#define CORE_SUFFIX "_libretro"

static bool find_places(struct retroarch *ra, const struct emu_status *game,
                        struct ra_places **places, struct emu_error *err)
{
    err = EMU_ERROR_OR_OWN(err);
    *places = ra_places_of_states(ra, game, err);
    if (!*places && err->code == EMU_UNSUPPORTED)
        return emu_fail(err, EMU_UNSUPPORTED, "named states need \"states: verified\": %s",
                        err->text);
    return *places != NULL;
}

static bool begin(struct ra_sequencer *sequencer, struct retroarch *ra, struct ra_places **places,
                  struct emu_error *err)
{
    return ra_sequencer_begin(sequencer, ra, NULL, err) &&
           find_places(ra, &sequencer->game, places, err);
}

static bool end(struct ra_state_action *action, bool ok, struct emu_error *err)
{
    const struct ra_sequencer *sequencer = action->sequencer;
    if (!ra_state_action_end(action, ok, err))
        return false;
    return sequencer->game.state != EMU_STATE_PAUSED ||
           ra_sequencer_is_still_paused(sequencer, err);
}

static bool go_back(struct ra_state_action *action, struct emu_error *err)
{
    return ra_loading_succeeded(action->sequencer, ra_loading_go_back(action, err), err);
}

bool ra_bytes_save(void *backend, GBytes **state, struct emu_error *err)
{
    struct retroarch *ra = backend;
    struct ra_sequencer sequencer;
    g_autoptr(ra_places) places = NULL;
    if (!begin(&sequencer, ra, &places, err))
        return false;
    struct ra_state_action action;
    bool saved = ra_state_action_begin(&action, &sequencer, places, err) &&
                 ra_saving_save(&action, RA_SLOT_TRIAL, err) && go_back(&action, err);
    g_autoptr(GString) content =
        saved ? file_read_on_worker(ra->loop, action.state, LR_STATE_LIMIT, err) : NULL;
    if (!end(&action, content != NULL, err))
        return false;
    *state = g_string_free_to_bytes(g_steal_pointer(&content));
    return true;
}

bool ra_bytes_check_save(void *backend, struct emu_error *err)
{
    struct emu_status game;
    g_autoptr(ra_places) places = NULL;
    return ra_generation_status(backend, &game, err) && find_places(backend, &game, &places, err);
}

struct state_job {
    GBytes *file;
    const char *path;
    struct lr_state about; /* without its blocks */
};

static bool decode_job(void *data, struct emu_error *err)
{
    struct state_job *job = data;
    g_autoptr(GBytes) plain = lr_state_decode(job->file, &job->about, err);
    return plain != NULL;
}

/* Only the built-in emulator's states say where they come from. */
static bool check_for(struct retroarch *ra, const struct emu_status *game, GBytes *state,
                      struct emu_error *err)
{
    struct state_job job = {.file = state};
    if (!work_run(ra->loop, decode_job, &job, err))
        return false;
    if (!job.about.ours)
        return true;
    if (game->crc32[0] && g_ascii_strtoull(game->crc32, NULL, 16) != job.about.crc32)
        return emu_fail(err, EMU_INVALID,
                        "the state is of another game, or another build of this one (crc32 %08x)",
                        job.about.crc32);
    g_autoptr(ra_settings) settings = ra_settings_now(ra);
    if (!ra_core_info_may_be(&settings->core, job.about.core_name))
        return emu_fail(err, EMU_INVALID, "the state is of the core %s, and RetroArch runs %s",
                        job.about.core_name, settings->core.stem);
    return true;
}

bool ra_bytes_check(void *backend, GBytes *state, struct emu_error *err)
{
    struct emu_status game;
    return ra_generation_status(backend, &game, err) && check_for(backend, &game, state, err);
}

static bool write_job(void *data, struct emu_error *err)
{
    const struct state_job *job = data;
    return file_write_unsynced(job->path, g_bytes_get_data(job->file, NULL),
                               g_bytes_get_size(job->file), err);
}

/* A trial save shows which slot is selected, and RetroArch then loads a copy from there. */
static bool load(struct ra_state_action *action, GBytes *state, struct emu_error *err)
{
    struct retroarch *ra = action->sequencer->ra;
    g_autofree char *copy = ra_backup_scratch(&action->backup, "named");
    if (!work_run(ra->loop, write_job, &(struct state_job){.file = state, .path = copy}, err))
        return false;
    return ra_saving_save(action, RA_SLOT_TRIAL, err) && ra_loading_instead(action, copy, err);
}

bool ra_bytes_load(void *backend, GBytes *state, const char *key, struct emu_error *err)
{
    (void)key;
    struct retroarch *ra = backend;
    struct ra_sequencer sequencer;
    g_autoptr(ra_places) places = NULL;
    if (!begin(&sequencer, ra, &places, err) || !check_for(ra, &sequencer.game, state, err))
        return false;
    /* What was known of the game's motion is of another scene now. */
    ra->frames.moving = false;
    struct ra_state_action action;
    bool ok = ra_state_action_begin(&action, &sequencer, places, err) && load(&action, state, err);
    if (ok)
        ra_stale_note_bytes(&sequencer, state);
    return end(&action, ok, err);
}

bool ra_bytes_core(void *backend, char **name, struct emu_error *err)
{
    (void)err;
    g_autoptr(ra_settings) settings = ra_settings_now(backend);
    const char *stem = settings->core.stem;
    const char *suffix = stem ? strstr(stem, CORE_SUFFIX) : NULL;
    *name = suffix ? g_strndup(stem, (size_t)(suffix - stem)) : g_strdup(stem);
    return true;
}
