#include "backends/retroarch/states/places.h"

#include "backends/common/paths.h"
#include "backends/retroarch/input/releases.h"
#include "backends/retroarch/setup/content.h"

#include <dirent.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define FOLDERS_LIMIT 4096
/* Past this many, the folders beside a game are other games', and only the core's is taken. */
#define NEIGHBOURS_LIMIT 64

static struct ra_places *places_new(const char *game, bool pictures)
{
    struct ra_places *places = g_new(struct ra_places, 1);
    *places = (struct ra_places){
        .pictures = pictures,
        .game = g_strdup(game),
        .stems = g_ptr_array_new_with_free_func(g_free),
        .roots = g_ptr_array_new_with_free_func(g_free),
        .folders = g_ptr_array_new_with_free_func(g_free),
        .mounts = ra_paths_mounts(),
    };
    if (*game)
        g_ptr_array_add(places->stems, g_strconcat(game, pictures ? ".png" : ".state", NULL));
    return places;
}

void ra_places_free(struct ra_places *places)
{
    g_free(places->game);
    g_ptr_array_unref(places->stems);
    g_ptr_array_unref(places->roots);
    g_ptr_array_unref(places->folders);
    g_free(places->expected);
    g_free(places->likeliest);
    g_strfreev(places->mounts);
    g_free(places);
}

char *ra_places_resolve(const struct ra_places *places, const char *path)
{
    return ra_paths_resolve(path, places->mounts);
}

/* NULL unless `path` leads to a folder that can be listed. */
static char *resolve_folder(const struct ra_places *places, const char *path)
{
    g_autofree char *real = path ? ra_places_resolve(places, path) : NULL;
    if (!real || !g_file_test(real, G_FILE_TEST_IS_DIR) || access(real, R_OK | X_OK) != 0)
        return NULL;
    return g_steal_pointer(&real);
}

static void add_once(GPtrArray *list, const char *path)
{
    if (path && !g_ptr_array_find_with_equal_func(list, path, g_str_equal, NULL))
        g_ptr_array_add(list, g_strdup(path));
}

static GPtrArray *folders_in(const struct ra_places *places, const char *parent)
{
    GPtrArray *folders = g_ptr_array_new_with_free_func(g_free);
    DIR *dir = opendir(parent);
    for (struct dirent *entry; dir && folders->len <= FOLDERS_LIMIT && (entry = readdir(dir));) {
        if (entry->d_type == DT_REG || g_str_equal(entry->d_name, ".") ||
            g_str_equal(entry->d_name, "..") || g_str_has_prefix(entry->d_name, ".emufs-"))
            continue;
        g_autofree char *path = g_build_filename(parent, entry->d_name, NULL);
        char *real = resolve_folder(places, path);
        if (real)
            g_ptr_array_add(folders, real);
    }
    if (dir)
        closedir(dir);
    return folders;
}

/* RetroArch sorts by the name of the game's folder, then by the core's. */
static void add_configured(struct ra_places *places, const char *root)
{
    g_autoptr(GPtrArray) upper = folders_in(places, root);
    add_once(places->roots, root);
    add_once(places->folders, root);
    for (unsigned i = 0; i < upper->len && places->folders->len <= FOLDERS_LIMIT; i++) {
        add_once(places->folders, upper->pdata[i]);
        g_autoptr(GPtrArray) lower = places->pictures ? NULL : folders_in(places, upper->pdata[i]);
        for (unsigned j = 0; lower && j < lower->len; j++)
            add_once(places->folders, lower->pdata[j]);
    }
}

static void add_with_cores(struct ra_places *places, const struct ra_settings *settings,
                           const char *folder)
{
    g_autoptr(GPtrArray) below = folders_in(places, folder);
    g_autofree char *named = ra_core_info_folder_in(&settings->core, folder);
    g_autofree char *cores = resolve_folder(places, named);
    add_once(places->folders, folder);
    add_once(places->folders, cores);
    for (unsigned i = 0; below->len <= NEIGHBOURS_LIMIT && i < below->len; i++)
        add_once(places->folders, below->pdata[i]);
}

/* A path that a sandbox shows RetroArch can be another folder here. */
static char *folder_of_retroarch(const struct ra_places *places, const struct retroarch *ra,
                                 const char *path)
{
    g_autofree char *real = resolve_folder(places, path);
    g_autofree char *inside = real ? ra_process_path(&ra->process, real) : NULL;
    struct stat ours;
    struct stat its;
    if (real && stat(real, &ours) == 0 && stat(inside, &its) == 0 &&
        (ours.st_dev != its.st_dev || ours.st_ino != its.st_ino))
        return NULL;
    return g_steal_pointer(&real);
}

/* Returns the likeliest of the game's own folders, or NULL. */
static char *add_beside_game(struct ra_places *places, const struct retroarch *ra,
                             const struct ra_settings *settings)
{
    char *likeliest = NULL;
    for (unsigned i = 0; i < settings->contents->len; i++) {
        g_autofree char *given = g_path_get_dirname(settings->contents->pdata[i]);
        g_autofree char *folder = folder_of_retroarch(places, ra, given);
        if (!folder)
            continue;
        likeliest = i == 0 ? g_strdup(folder) : likeliest;
        add_once(places->roots, folder);
        add_once(places->folders, folder);
        if (places->pictures)
            continue;
        g_autofree char *name = ra_content_folder_name(settings->contents->pdata[i]);
        g_autofree char *below = g_build_filename(folder, name, NULL);
        g_autofree char *sorted = resolve_folder(places, below);
        add_with_cores(places, settings, folder);
        if (sorted)
            add_with_cores(places, settings, sorted);
    }
    return likeliest;
}

/* -S names a folder, or the file of slot 0. */
static void add_from_command_line(struct ra_places *places, const char *given)
{
    g_autofree char *folder = resolve_folder(places, given);
    if (given && !folder) {
        g_autofree char *parent = g_path_get_dirname(given);
        g_autofree char *name = g_path_get_basename(given);
        folder = resolve_folder(places, parent);
        add_once(places->stems, name);
    }
    add_once(places->folders, folder);
}

static char *by_content(const struct ra_settings *settings, const char *root, const char *key)
{
    if (!ra_settings_on(settings, key, false))
        return g_strdup(root);
    if (settings->contents->len == 0)
        return NULL;
    g_autofree char *name = ra_content_folder_name(settings->contents->pdata[0]);
    return g_build_filename(root, name, NULL);
}

static char *expected_for_states(const struct ra_places *places, const struct ra_settings *settings,
                                 const char *root, const char *version)
{
    g_autofree char *sorted = by_content(settings, root, "sort_savestates_by_content_enable");
    g_autofree char *folder = settings->path ? resolve_folder(places, sorted) : NULL;
    bool by_core = ra_release_of(version)->sorts_by_core;
    if (!folder || !ra_settings_on(settings, "sort_savestates_enable", by_core))
        return g_steal_pointer(&folder);
    g_autofree char *cores = ra_core_info_folder_in(&settings->core, folder);
    return resolve_folder(places, cores);
}

static bool check_local(const struct retroarch *ra, const struct ra_settings *settings,
                        const char *what, struct emu_error *err)
{
    if (!net_is_loopback(&ra->address))
        return emu_fail(err, EMU_UNSUPPORTED,
                        "RetroArch keeps its %s on its own machine; run emufs there to see them",
                        what);
    return ra_settings_usable(settings, err);
}

static struct ra_places *within_limit(struct ra_places *places, struct emu_error *err)
{
    if (places->folders->len <= FOLDERS_LIMIT)
        return places;
    emu_fail(err, EMU_UNSUPPORTED, "%s has over %d folders below it; give RetroArch one of its own",
             (char *)places->roots->pdata[0], FOLDERS_LIMIT);
    ra_places_free(places);
    return NULL;
}

/* A game's folder is chosen as it loads, so a state that this RetroArch wrote shows the choice. */
static bool has_saved_here(const struct ra_places *places, const struct ra_process *process)
{
    g_autoptr(GPtrArray) files = ra_places_files(places);
    for (unsigned i = 0; i < files->len; i++) {
        if (ra_paths_modified(files->pdata[i]) > ra_process_started(process))
            return true;
    }
    return false;
}

static struct ra_places *find_for_states(struct retroarch *ra, const struct emu_status *status,
                                         bool all, struct emu_error *err)
{
    g_autoptr(ra_settings) settings = ra_settings_now(ra);
    g_autofree char *reported = NULL;
    struct emu_error failure;
    if (!check_local(ra, settings, "states", err))
        return NULL;
    if (!ra_setting(ra, "savestate_directory", &reported, &failure)) {
        emu_fail(err, failure.code == EMU_NOT_FOUND ? EMU_UNSUPPORTED : failure.code, "%s",
                 failure.text);
        return NULL;
    }

    g_autoptr(ra_places) places = places_new(status->game, false);
    g_autofree char *path = ra_config_expand(&settings->config, reported);
    g_autofree char *configured = folder_of_retroarch(places, ra, path);
    if (configured)
        add_configured(places, configured);
    g_autofree char *beside = add_beside_game(places, ra, settings);
    add_from_command_line(places, settings->launch.states);

    bool in_content = !*reported || ra_settings_on(settings, "savestates_in_content_dir", false);
    if (!in_content && !configured) {
        emu_fail(err, EMU_UNSUPPORTED,
                 "RetroArch's savestate_directory, %s, cannot be seen from here", reported);
        return NULL;
    }
    /* The menu can turn savestates_in_content_dir on unseen. */
    bool may_stray = settings->states_may_stray;
    if (!beside && ra->process.pid && *status->game && !has_saved_here(places, &ra->process))
        may_stray = true;
    if (!beside && (in_content || (all && may_stray))) {
        emu_fail(err, EMU_UNSUPPORTED,
                 "RetroArch may keep states beside the game, whose folder is unknown; turn on "
                 "history_list_enable, or name the game on its command line");
        return NULL;
    }
    const char *root = in_content ? beside : configured;
    places->expected = expected_for_states(places, settings, root, status->version);
    places->likeliest = g_strdup(places->expected ? places->expected : root);
    return within_limit(g_steal_pointer(&places), err);
}

struct ra_places *ra_places_of_states(struct retroarch *ra, const struct emu_status *status,
                                      struct emu_error *err)
{
    return find_for_states(ra, status, true, err);
}

struct ra_places *ra_places_of_some_states(struct retroarch *ra, const struct emu_status *status)
{
    return find_for_states(ra, status, false, NULL);
}

static char *screenshot_directory(const struct ra_settings *settings)
{
    if (ra_config_text(&settings->config, "screenshot_directory"))
        return ra_config_path(&settings->config, "screenshot_directory");
    return g_build_filename(settings->launch.own_folder, "screenshots", NULL);
}

struct ra_places *ra_places_of_pictures(struct retroarch *ra, const char *game, bool create,
                                        struct emu_error *err)
{
    g_autoptr(ra_settings) settings = ra_settings_now(ra);
    if (!check_local(ra, settings, "pictures", err))
        return NULL;
    if (!settings->path) {
        emu_fail(err, EMU_UNSUPPORTED,
                 "RetroArch's screenshot folder is unknown; name its retroarch.cfg with --config");
        return NULL;
    }
    g_autofree char *launched =
        settings->contents->len > 0 ? g_path_get_basename(settings->contents->pdata[0]) : NULL;
    g_autoptr(ra_places) places = places_new(*game || !launched ? game : launched, true);
    g_autofree char *path = screenshot_directory(settings);
    g_autofree char *configured = folder_of_retroarch(places, ra, path);
    g_autofree char *sorted =
        configured ? by_content(settings, configured, "sort_screenshots_by_content_enable") : NULL;
    /* RetroArch would make it only as it writes the picture, too late for that to be seen. */
    g_autofree char *to_make = sorted ? ra_places_resolve(places, sorted) : NULL;
    if (to_make && create)
        mkdir(to_make, 0777);
    if (configured)
        add_configured(places, configured);
    g_autofree char *beside = add_beside_game(places, ra, settings);

    bool in_content = !configured || ra_settings_on(settings, "screenshots_in_content_dir", false);
    if (!beside && (in_content || settings->pictures_may_stray)) {
        emu_fail(err, EMU_UNSUPPORTED,
                 "RetroArch may put screenshots beside the game, whose folder is unknown; quit it, "
                 "and set screenshot_directory and screenshots_in_content_dir = \"false\" in %s",
                 settings->path);
        return NULL;
    }
    places->expected = in_content ? g_steal_pointer(&beside) : resolve_folder(places, sorted);
    places->likeliest = g_strdup(places->expected ? places->expected : configured);
    return within_limit(g_steal_pointer(&places), err);
}

static bool parse_slot(const char *suffix, int *slot)
{
    guint64 number = 0;
    if (g_str_equal(suffix, ".auto")) {
        *slot = EMU_SLOT_AUTO;
        return true;
    }
    if (*suffix &&
        (*suffix == '0' || !g_ascii_string_to_unsigned(suffix, 10, 1, INT_MAX, &number, NULL)))
        return false;
    *slot = (int)number;
    return true;
}

static const char *stem_of_state(const struct ra_places *places, const char *path, int *slot)
{
    const char *name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
    for (unsigned i = 0; !places->pictures && i < places->stems->len; i++) {
        const char *stem = places->stems->pdata[i];
        if (g_str_has_prefix(name, stem) && parse_slot(name + strlen(stem), slot))
            return stem;
    }
    return NULL;
}

bool ra_places_slot_of(const struct ra_places *places, const char *path, int *slot)
{
    return stem_of_state(places, path, slot) != NULL;
}

bool ra_places_holds(const struct ra_places *places, const char *path)
{
    g_autofree char *name = g_path_get_basename(path);
    if (places->pictures)
        return g_ptr_array_find_with_equal_func(places->stems, name, g_str_equal, NULL);
    if (g_str_has_suffix(name, ".png"))
        name[strlen(name) - strlen(".png")] = '\0';
    return ra_places_slot_of(places, name, &(int){0});
}

bool ra_places_is_thumbnail(const struct ra_places *places, const char *path)
{
    return !places->pictures && g_str_has_suffix(path, ".png");
}

GPtrArray *ra_places_files(const struct ra_places *places)
{
    GPtrArray *files = g_ptr_array_new_with_free_func(g_free);
    for (unsigned i = 0; i < places->folders->len; i++) {
        g_autoptr(GDir) dir = g_dir_open(places->folders->pdata[i], 0, NULL);
        for (const char *name; dir && (name = g_dir_read_name(dir));) {
            if (!ra_places_holds(places, name))
                continue;
            g_autofree char *path = g_build_filename(places->folders->pdata[i], name, NULL);
            g_autofree char *real = ra_places_resolve(places, path);
            if (real)
                g_ptr_array_add(files, g_steal_pointer(&path));
        }
    }
    return files;
}

char *ra_places_slot_path(const struct ra_places *places, const char *sibling, int slot)
{
    if (!sibling && !places->expected)
        return NULL;
    g_autofree char *folder = sibling ? g_path_get_dirname(sibling) : g_strdup(places->expected);
    const char *stem =
        sibling ? stem_of_state(places, sibling, &(int){0}) : places->stems->pdata[0];
    if (slot > 0)
        return g_strdup_printf("%s/%s%d", folder, stem, slot);
    return g_strdup_printf("%s/%s%s", folder, stem, slot == 0 ? "" : ".auto");
}
