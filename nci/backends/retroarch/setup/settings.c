#include "backends/retroarch/setup/settings.h"

#include "backends/common/paths.h"
#include "backends/retroarch/setup/content.h"
#include "base/loop.h"

#define DEFAULT_PORT 55355
#define CHECK_EVERY (200 * MILLISECONDS)
/* A process's start is known to a clock tick. */
#define START_MARGIN (30 * MILLISECONDS)
/* Some releases write a short file out in full as they start. */
#define OWN_WRITE_MARGIN (5 * SECONDS)
#define KEYS_OF_A_FULL_FILE 1000
#define OVERRIDES_LIMIT 2000

/* Where RetroArch's process is out of sight: the file in a usual place that has our port. */
static char *guess_config(struct ra_settings *settings, int port)
{
    const struct ra_launch *launch = &settings->launch;
    g_autoptr(GPtrArray) paths = ra_config_places(launch->own_folder, launch->home);

    /* RetroArch writes its file on exit, so commands may be on though the file says off. */
    const char *likely = NULL;
    bool enabled = false;
    for (unsigned i = 0; i < paths->len && !enabled; i++) {
        struct ra_config config;
        ra_config_init(&config, launch->home, NULL, NULL);
        ra_config_depend_on(&settings->config, paths->pdata[i]);
        if (ra_config_add_file(&config, paths->pdata[i], NULL) &&
            ra_config_number(&config, "network_cmd_port", 1, 65535, DEFAULT_PORT) == port) {
            enabled = ra_config_switch(&config, "network_cmd_enable", false);
            likely = enabled || !likely ? paths->pdata[i] : likely;
        }
        ra_config_clear(&config);
    }
    return g_strdup(likely);
}

static char *config_of_process(const struct ra_launch *launch)
{
    if (launch->config)
        return g_strdup(launch->config);
    g_autofree char *usual = g_build_filename(launch->own_folder, "retroarch.cfg", NULL);
    if (g_file_test(usual, G_FILE_TEST_EXISTS))
        return g_steal_pointer(&usual);
    return g_build_filename(launch->home, ".retroarch.cfg", NULL);
}

static bool is_config_of_process(const struct ra_settings *settings)
{
    g_autofree char *own = config_of_process(&settings->launch);
    g_autofree char *used = realpath(own, NULL);
    g_autofree char *read = realpath(settings->path, NULL);
    return !used || g_strcmp0(used, read) == 0;
}

static char *choose_config(struct ra_settings *settings, const struct ra_options *options,
                           const struct ra_process *process)
{
    const struct ra_launch *launch = &settings->launch;
    if (options->config)
        return g_strdup(options->config);
    if (!net_is_loopback(&process->address))
        return NULL;
    if (!process->pid)
        return guess_config(settings, options->port);
    return config_of_process(launch);
}

static void read_main_files(struct ra_settings *settings, const struct ra_options *options,
                            const struct ra_process *process)
{
    g_autofree char *path = choose_config(settings, options, process);
    if (!path)
        return;
    /* A portable install keeps this file in RetroArch's own folder. */
    settings->config.program = g_path_get_dirname(path);
    if (!ra_config_add_file(&settings->config, path, options->config ? &settings->failure : NULL))
        return;
    settings->path = g_steal_pointer(&path);
    for (char **appended = settings->launch.appended; *appended; appended++)
        ra_config_add_file(&settings->config, *appended, NULL);
}

/* Overrides are read whenever a game loads, so only these files can be known to be too new. */
static char *find_edited(const struct ra_settings *settings, int64_t started)
{
    bool full = g_hash_table_size(settings->config.values) > KEYS_OF_A_FULL_FILE;
    int64_t margin = full ? OWN_WRITE_MARGIN : START_MARGIN;
    GHashTableIter each;
    g_hash_table_iter_init(&each, settings->config.files);
    for (void *path, *modified; g_hash_table_iter_next(&each, &path, &modified);) {
        int64_t when = *(int64_t *)modified;
        if (when > started + margin && when <= g_get_real_time())
            return g_strdup(path);
    }
    return NULL;
}

static char *overrides_folder(const struct ra_settings *settings)
{
    const char *chosen = ra_config_text(&settings->config, "rgui_config_directory");
    if (!chosen)
        return g_build_filename(settings->launch.own_folder, "config", NULL);
    char *folder = ra_config_expand(&settings->config, chosen);
    return folder ? folder : g_path_get_dirname(settings->path);
}

static void apply_override(struct ra_settings *settings, const char *folder, const char *name)
{
    g_autofree char *path = g_strdup_printf("%s/%s.cfg", folder, name);
    if (ra_config_add_file(&settings->config, path, NULL))
        g_ptr_array_add(settings->overrides, g_steal_pointer(&path));
}

static bool sends_to_content(const struct ra_config *config, const char *on, const char *folder)
{
    return ra_config_switch(config, on, false) ||
           g_strcmp0(ra_config_text(config, folder), "") == 0;
}

/* Looks into the overrides of a core's `folder`, where it is unknown which of them apply. */
static void survey_overrides(struct ra_settings *settings, const char *folder, unsigned *count)
{
    g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
    for (const char *name; dir && (name = g_dir_read_name(dir));) {
        if (!g_str_has_suffix(name, ".cfg") || ++*count > OVERRIDES_LIMIT)
            continue;
        g_autofree char *path = g_build_filename(folder, name, NULL);
        struct ra_config config;
        ra_config_init(&config, settings->launch.home, NULL, NULL);
        ra_config_add_file(&config, path, NULL);
        settings->states_may_stray |=
            sends_to_content(&config, "savestates_in_content_dir", "savestate_directory");
        settings->pictures_may_stray |=
            sends_to_content(&config, "screenshots_in_content_dir", "screenshot_directory");
        ra_config_clear(&config);
    }
}

static void survey_all_cores(struct ra_settings *settings, const char *parent, char **mounts)
{
    unsigned count = 0;
    g_autoptr(GDir) dir = g_dir_open(parent, 0, NULL);
    for (const char *name; dir && (name = g_dir_read_name(dir));) {
        g_autofree char *folder = g_build_filename(parent, name, NULL);
        g_autofree char *real = ra_paths_resolve(folder, mounts);
        if (real)
            survey_overrides(settings, real, &count);
    }
}

/* The core's, then that of the game's folder, then the game's. */
static void read_overrides(struct ra_settings *settings)
{
    g_auto(GStrv) mounts = ra_paths_mounts();
    g_autofree char *chosen = overrides_folder(settings);
    g_autofree char *parent = ra_paths_resolve(chosen, mounts);
    if (!parent || !ra_config_switch(&settings->config, "auto_overrides_enable", true))
        return;
    if (!settings->core.stem) {
        survey_all_cores(settings, parent, mounts);
        return;
    }
    g_autofree char *folder = ra_core_info_folder_in(&settings->core, parent);
    g_autofree char *real = folder ? ra_paths_resolve(folder, mounts) : NULL;
    if (!real)
        return;
    g_autofree char *core = g_path_get_basename(folder);
    apply_override(settings, folder, core);
    if (settings->contents->len > 0) {
        g_autofree char *content_folder = ra_content_folder_name(settings->contents->pdata[0]);
        g_autofree char *game = g_path_get_basename(settings->contents->pdata[0]);
        apply_override(settings, folder, content_folder);
        apply_override(settings, folder, game);
        return;
    }
    survey_overrides(settings, folder, &(unsigned){0});
    if (settings->game)
        apply_override(settings, folder, settings->game);
}

static struct ra_settings *settings_read(const struct ra_options *options,
                                         const struct ra_process *process, const char *game)
{
    struct ra_settings *settings = g_rc_box_new0(struct ra_settings);
    const struct ra_launch *launch = &settings->launch;
    settings->edition = process->edition;
    settings->game = g_strdup(game);
    settings->checked = loop_now();
    settings->overrides = g_ptr_array_new_with_free_func(g_free);
    ra_launch_read(&settings->launch, process);
    ra_config_init(&settings->config, launch->home, NULL, launch->folder);
    read_main_files(settings, options, process);

    int64_t started = process->pid ? ra_process_started(process) : 0;
    if (process->pid)
        settings->edited = find_edited(settings, started);
    ra_core_info_read(&settings->core, &settings->config, launch, process);
    settings->another_in_use = process->pid && settings->path && !is_config_of_process(settings);
    settings->core.surely_missing &= !settings->edited && !settings->another_in_use;
    bool local = net_is_loopback(&process->address);
    settings->contents =
        ra_content_find(&settings->config, local ? settings->path : NULL, launch, started, game);
    if (settings->path)
        read_overrides(settings);
    return settings;
}

static void settings_clear(void *data)
{
    struct ra_settings *settings = data;
    ra_config_clear(&settings->config);
    ra_launch_clear(&settings->launch);
    ra_core_info_clear(&settings->core);
    g_ptr_array_unref(settings->contents);
    g_ptr_array_unref(settings->overrides);
    g_free(settings->path);
    g_free(settings->edited);
    g_free(settings->game);
}

void ra_settings_unref(struct ra_settings *settings)
{
    g_rc_box_release_full(settings, settings_clear);
}

static bool is_current(struct ra_settings *settings, const struct ra_process *process,
                       const char *game)
{
    if (settings->edition != process->edition || g_strcmp0(settings->game, game) != 0)
        return false;
    if (loop_now() - settings->checked < CHECK_EVERY)
        return true;
    settings->checked = loop_now();
    GHashTableIter each;
    g_hash_table_iter_init(&each, settings->config.files);
    for (void *path, *modified; g_hash_table_iter_next(&each, &path, &modified);) {
        if (ra_paths_modified(path) != *(int64_t *)modified)
            return false;
    }
    return true;
}

struct ra_settings *ra_settings_get(struct ra_settings **cache, const struct ra_options *options,
                                    const struct ra_process *process, const char *game)
{
    if (*cache && !is_current(*cache, process, game))
        g_clear_pointer(cache, ra_settings_unref);
    if (!*cache)
        *cache = settings_read(options, process, game);
    return g_rc_box_acquire(*cache);
}

bool ra_settings_usable(const struct ra_settings *settings, struct emu_error *err)
{
    return settings->failure.code == EMU_OK ||
           emu_fail(err, settings->failure.code, "%s", settings->failure.text);
}

bool ra_settings_on(const struct ra_settings *settings, const char *key, bool by_default)
{
    return settings->path && ra_config_switch(&settings->config, key, by_default);
}

bool ra_settings_has_window(const struct ra_settings *settings)
{
    return settings->path &&
           g_strcmp0(ra_config_text(&settings->config, "video_driver"), "null") != 0;
}

bool ra_settings_pictures_window(const struct ra_settings *settings)
{
    return ra_settings_has_window(settings) &&
           ra_settings_on(settings, "video_gpu_screenshot", true);
}

bool ra_settings_hardcore(const struct ra_settings *settings)
{
    return ra_settings_on(settings, "cheevos_enable", false) &&
           ra_settings_on(settings, "cheevos_hardcore_mode_enable", true);
}

bool ra_settings_run_ahead(const struct ra_settings *settings)
{
    return ra_settings_on(settings, "run_ahead_enabled", false) &&
           ra_config_number(&settings->config, "run_ahead_frames", 0, INT_MAX, 1) > 0;
}
