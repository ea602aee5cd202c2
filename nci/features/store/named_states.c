#include "features/store/named_states.h"

#include "base/file.h"
#include "base/work.h"
#include "emulator/control.h"
#include "emulator/scoped_pause.h"
#include "emulator/states.h"
#include "features/store/store.h"
#include "model/value.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#define FOLDER "states"

/* One named state of the running game, which need not exist. */
struct named {
    struct session *session;
    struct game *game;
    const char *name;
    char *path;
    struct state_header header;
    GBytes *state;
    char *progress; /* NULL for none */
};

static void named_clear(struct named *named)
{
    g_clear_pointer(&named->game, game_unref);
    g_clear_pointer(&named->state, g_bytes_unref);
    g_free(named->path);
    g_free(named->progress);
}

typedef struct named named_t;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(named_t, named_clear)

static bool find(struct named *named, struct session *session, const char *name,
                 struct emu_error *err)
{
    *named = (struct named){.session = session, .name = name};
    if (!value_check_name(name, err))
        return false;
    g_autofree char *below = g_build_filename(FOLDER, name, NULL);
    named->game = session_game(session, err);
    named->path = named->game ? store_path(named->game, below, err) : NULL;
    return named->path != NULL;
}

static bool fail_missing(const char *name, struct emu_error *err)
{
    return emu_fail(err, EMU_NOT_FOUND, "this game has no state named \"%s\"", name);
}

/* Rewords a failure that only says that the file is not there. Returns false. */
static bool blame_name(const char *name, struct emu_error *err)
{
    return err && err->code == EMU_NOT_FOUND && fail_missing(name, err);
}

static bool run_on_worker(struct named *named, work_fn *job, struct emu_error *err)
{
    return work_run(emu_loop(named->session->emu), job, named, err);
}

bool named_states_list(struct session *session, GPtrArray *names, struct emu_error *err)
{
    g_autoptr(game_t) game = session_game(session, err);
    g_autofree char *folder = game ? store_path(game, FOLDER, err) : NULL;
    if (!folder)
        return false;
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
    store_list(folder, files);
    for (unsigned i = 0; i < files->len; i++) {
        if (value_check_name(files->pdata[i], NULL))
            g_ptr_array_add(names, g_strdup(files->pdata[i]));
    }
    return true;
}

bool named_states_exists(struct session *session, const char *name, struct emu_error *err)
{
    g_auto(named_t) named = {0};
    if (!find(&named, session, name, err))
        return false;
    return access(named.path, F_OK) == 0 || fail_missing(name, err);
}

/* The header of a state that is saved now, but for its size and checksum. */
static bool describe_running(const struct named *named, struct state_header *header,
                             struct emu_error *err)
{
    struct emu *emu = named->session->emu;
    g_autofree char *key = store_key(named->game, err);
    g_autofree char *core = NULL;
    if (!key || !emu_state_core(emu, &core, err))
        return false;
    g_autofree char *word = core && *core ? g_uri_escape_string(core, NULL, FALSE) : NULL;
    g_strlcpy(header->game, key, sizeof header->game);
    g_strlcpy(header->format, emu_state_format(emu), sizeof header->format);
    g_strlcpy(header->core, word ? word : STATE_ANY_CORE, sizeof header->core);
    return true;
}

static bool check_replaceable(const char *path, struct emu_error *err)
{
    if (access(path, F_OK) == 0) {
        g_autoptr(GBytes) old = state_file_read(path, &(struct state_header){0}, NULL, err);
        return old != NULL;
    }
    g_autofree char *folder = g_path_get_dirname(path);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    store_list(folder, names);
    return names->len < NAMED_STATES_LIMIT ||
           emu_fail(err, EMU_TOO_BIG, "a game has at most %d named states; delete some",
                    NAMED_STATES_LIMIT);
}

static bool write_job(void *data, struct emu_error *err)
{
    const struct named *named = data;
    return check_replaceable(named->path, err) &&
           state_file_write(named->path, &named->header, named->state, named->progress, err);
}

static bool keep(struct named *named, struct emu_error *err)
{
    if (g_bytes_get_size(named->state) > (size_t)STATE_SIZE_LIMIT)
        return emu_fail(err, EMU_TOO_BIG, "a named state holds at most %d MiB",
                        STATE_SIZE_LIMIT >> 20);
    if (named->progress && strlen(named->progress) > (size_t)STATE_PROGRESS_LIMIT)
        return emu_fail(err, EMU_TOO_BIG,
                        "a named state holds at most %d MiB of achievements' progress",
                        STATE_PROGRESS_LIMIT >> 20);
    int lock = store_lock(named->session, named->game, err);
    if (lock < 0)
        return false;
    bool ok = run_on_worker(named, write_job, err);
    store_unlock(named->session, lock);
    return ok;
}

/* The player can change the game at any time, and its state must not be filed under the last. */
static bool require_same_game(const struct named *named, struct emu_error *err)
{
    g_autoptr(game_t) now = session_game(named->session, err);
    return now &&
           emu_require_generation(named->game->status.generation, now->status.generation, err);
}

/* Runs `work` so that no frame comes between the state and its companion's progress. */
static bool with_companion(struct named *named, bool (*work)(struct named *, struct emu_error *),
                           struct emu_error *err)
{
    struct state_companion *companion = named->session->state_companion;
    struct scoped_pause pause;
    if (!companion->is_active(companion))
        return work(named, err);
    return scoped_pause_begin(&pause, named->session->emu, err) &&
           scoped_pause_end(&pause, work(named, err), err);
}

static bool save(struct named *named, struct emu_error *err)
{
    struct state_companion *companion = named->session->state_companion;
    if (!emu_save_bytes(named->session->emu, &named->state, err))
        return false;
    if (!companion->is_active(companion))
        return true;
    named->progress = companion->save(companion, err);
    return named->progress != NULL;
}

bool named_states_save(struct session *session, const char *name, struct emu_error *err)
{
    struct emu *emu = session->emu;
    g_auto(named_t) named = {0};
    if (!value_check_name(name, err) || !emu_may_change(emu, err) || !emu_lock(emu, err))
        return false;
    bool saved = find(&named, session, name, err) && with_companion(&named, save, err) &&
                 describe_running(&named, &named.header, err) && require_same_game(&named, err);
    emu_unlock(emu);
    return saved && keep(&named, err);
}

static bool check_job(void *data, struct emu_error *err)
{
    return check_replaceable(((const struct named *)data)->path, err);
}

bool named_states_check_save(struct session *session, const char *name, struct emu_error *err)
{
    g_auto(named_t) named = {0};
    if (!find(&named, session, name, err) || !emu_check_save_bytes(session->emu, err))
        return false;
    int lock = store_lock(session, named.game, err);
    if (lock < 0)
        return false;
    bool ok = run_on_worker(&named, check_job, err);
    store_unlock(session, lock);
    return ok;
}

bool named_states_import(struct session *session, const char *name, GBytes *state,
                         struct emu_error *err)
{
    g_auto(named_t) named = {0};
    if (!find(&named, session, name, err))
        return false;
    named.state = g_bytes_ref(state);
    return emu_check_bytes(session->emu, state, err) &&
           describe_running(&named, &named.header, err) && require_same_game(&named, err) &&
           keep(&named, err);
}

static bool read_job(void *data, struct emu_error *err)
{
    struct named *named = data;
    named->state = state_file_read(named->path, &named->header, &named->progress, err);
    return named->state || blame_name(named->name, err);
}

GBytes *named_states_export(struct session *session, const char *name, struct emu_error *err)
{
    g_auto(named_t) named = {0};
    if (!find(&named, session, name, err) || !run_on_worker(&named, read_job, err))
        return NULL;
    return g_steal_pointer(&named.state);
}

bool named_states_size(struct session *session, const char *name, uint64_t *size,
                       struct emu_error *err)
{
    g_auto(named_t) named = {0};
    if (!find(&named, session, name, err))
        return false;
    if (!state_file_read_header(named.path, &named.header, err))
        return blame_name(name, err);
    *size = named.header.size;
    return true;
}

bool named_states_delete(struct session *session, const char *name, struct emu_error *err)
{
    g_auto(named_t) named = {0};
    if (!find(&named, session, name, err))
        return false;
    return file_remove(emu_loop(session->emu), named.path, err) || blame_name(name, err);
}

static bool fail_other_game(const char *name, const char *key, struct emu_error *err)
{
    return emu_fail(err, EMU_INVALID,
                    "the state \"%s\" is of another game, or another build of this one (%s); save "
                    "it anew, or use a slot, which any build loads",
                    name, key);
}

/* After a rebuild the states seem to have vanished, so this says where the name went. */
static bool explain_missing_job(void *data, struct emu_error *err)
{
    const struct named *named = data;
    g_autofree char *root = file_state_folder();
    g_autofree char *games = g_build_filename(root, "games", NULL);
    g_autoptr(GDir) dir = g_dir_open(games, 0, NULL);
    for (const char *key; dir && (key = g_dir_read_name(dir));) {
        g_autofree char *path = g_build_filename(games, key, FOLDER, named->name, NULL);
        if (!g_str_equal(path, named->path) && access(path, F_OK) == 0)
            return fail_other_game(named->name, key, err);
    }
    return fail_missing(named->name, err);
}

static bool check_origin(const struct named *named, struct emu_error *err)
{
    const struct state_header *its = &named->header;
    struct state_header ours;
    if (!describe_running(named, &ours, err))
        return false;
    if (!g_str_equal(its->game, ours.game))
        return fail_other_game(named->name, its->game, err);
    if (!g_str_equal(its->format, ours.format))
        return emu_fail(err, EMU_INVALID, "the state \"%s\" is of another emulator (%s)",
                        named->name, its->format);
    bool known = !g_str_equal(its->core, STATE_ANY_CORE) && !g_str_equal(ours.core, STATE_ANY_CORE);
    if (known && !g_str_equal(its->core, ours.core))
        return emu_fail(err, EMU_INVALID,
                        "the state \"%s\" is of the core %s, and %s is running; use that core",
                        named->name, its->core, ours.core);
    return true;
}

/* The checksum is in it because a file's time is too coarse to tell quick saves apart. */
static char *cache_key(const struct named *named, struct store_stamp stamp)
{
    return g_strdup_printf("%s %" PRIx64 " %" PRIx64 " %" PRIx64 " %" PRIx32, named->name,
                           stamp.inode, stamp.changed, named->header.size, named->header.crc32);
}

static bool load_bytes(struct named *named, struct emu_error *err)
{
    err = EMU_ERROR_OR_OWN(err);
    struct emu *emu = named->session->emu;
    struct store_stamp stamp = store_stamp_of(named->path);
    if (!state_file_read_header(named->path, &named->header, err))
        return err->code == EMU_NOT_FOUND && run_on_worker(named, explain_missing_job, err);

    /* What the emulator has kept was checked against this run of the game when it first came. */
    bool found = false;
    g_autofree char *key = cache_key(named, stamp);
    if (!emu_load_cached(emu, key, &found, err))
        return false;
    if (found)
        return named->header.progress_size == 0 || run_on_worker(named, read_job, err);

    if (!run_on_worker(named, read_job, err) || !check_origin(named, err))
        return false;
    g_autofree char *key_as_read = cache_key(named, stamp);
    return emu_load_bytes(emu, named->state, key_as_read, err);
}

static bool load(struct named *named, struct emu_error *err)
{
    struct state_companion *companion = named->session->state_companion;
    struct loop *loop = emu_loop(named->session->emu);
    /* A load that has begun is finished, and its progress is a part of it. */
    if (!task_may_continue(loop, err))
        return false;
    task_shield(loop);
    bool ok = load_bytes(named, err) && companion->restore(companion, named->progress, err);
    task_unshield(loop);
    return ok;
}

bool named_states_load(struct session *session, const char *name, struct emu_error *err)
{
    struct emu *emu = session->emu;
    g_auto(named_t) named = {0};
    if (!value_check_name(name, err) || !emu_may_change(emu, err) || !emu_lock(emu, err))
        return false;
    bool ok = find(&named, session, name, err) && with_companion(&named, load, err);
    emu_unlock(emu);
    return ok;
}
