#include "backends/retroarch/setup/core_info.h"

#include <string.h>

static char *folder_for(const struct ra_config *config, const struct ra_launch *launch,
                        const char *key)
{
    char *folder = ra_config_path(config, key);
    return folder ? folder : g_build_filename(launch->own_folder, "cores", NULL);
}

static bool has_file(const struct ra_process *process, const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autofree char *inside = ra_process_path(process, path);
    return g_file_test(inside, G_FILE_TEST_EXISTS) || g_file_test(path, G_FILE_TEST_EXISTS);
}

static bool is_from_command_line(const struct ra_launch *launch, const struct ra_process *process)
{
    g_autofree char *real = launch->core ? realpath(launch->core, NULL) : NULL;
    return g_strcmp0(real, process->core) == 0;
}

static char *read_name(const struct ra_process *process, const char *folder, const char *file)
{
    g_autofree char *path = g_build_filename(folder, file, NULL);
    g_autofree char *inside = ra_process_path(process, path);
    struct ra_config lines;
    ra_config_init(&lines, "/", NULL, NULL);
    if (!ra_config_add_file(&lines, path, NULL))
        ra_config_add_file(&lines, inside, NULL);
    char *name = g_strdup(ra_config_text(&lines, "corename"));
    ra_config_clear(&lines);
    return name;
}

void ra_core_info_read(struct ra_core_info *info, struct ra_config *config,
                       const struct ra_launch *launch, const struct ra_process *process)
{
    *info = (struct ra_core_info){
        .cores_folder = folder_for(config, launch, "libretro_directory"),
        .info_folder = folder_for(config, launch, "libretro_info_path"),
    };
    if (!process->core)
        return;
    /* RetroArch goes by the name that it was given, which may be a link's. */
    bool given = is_from_command_line(launch, process);
    g_autofree char *file = g_path_get_basename(given ? launch->core : process->core);
    info->stem = g_strndup(file, strcspn(file, "."));
    g_autofree char *info_file = g_strconcat(info->stem, ".info", NULL);
    if (!has_file(process, info->cores_folder, file)) {
        info->verdict = RA_INFO_UNLISTED;
        /* The menu offers only listed cores, so there the folder has been changed unseen. */
        info->surely_missing = given && ra_config_text(config, "libretro_directory");
    } else if (!has_file(process, info->info_folder, info_file)) {
        info->verdict = RA_INFO_NO_FILE;
        /* The cache can outlive the file that it was made from. */
        info->surely_missing = ra_config_text(config, "libretro_info_path") &&
                               !(ra_config_switch(config, "core_info_cache_enable", true) &&
                                 has_file(process, info->info_folder, "core_info.cache"));
    } else {
        info->verdict = RA_INFO_PRESENT;
        info->name = read_name(process, info->info_folder, info_file);
    }
}

void ra_core_info_clear(struct ra_core_info *info)
{
    g_free(info->stem);
    g_free(info->name);
    g_free(info->cores_folder);
    g_free(info->info_folder);
}

/* Letters and digits alone, in lower case. */
static char *simplify(const char *name)
{
    GString *simple = g_string_new(NULL);
    for (; name && *name && !g_str_has_prefix(name, "_libretro"); name++) {
        if (g_ascii_isalnum(*name))
            g_string_append_c(simple, g_ascii_tolower(*name));
    }
    return g_string_free(simple, FALSE);
}

/* Some cores leave their flavour out: "bsnes-mercury" is bsnes_mercury_performance's name. */
static size_t likeness(const char *folder, const char *known)
{
    static const char *const flavours[] = {"", "performance", "balanced", "accuracy", NULL};
    g_autofree char *simple_folder = simplify(folder);
    g_autofree char *simple_known = simplify(known);
    size_t length = strlen(simple_folder);
    if (!g_str_has_prefix(simple_known, simple_folder))
        return 0;
    return g_strv_contains(flavours, simple_known + length) ? length : 0;
}

char *ra_core_info_folder_in(const struct ra_core_info *info, const char *parent)
{
    g_autoptr(GDir) dir = info->stem ? g_dir_open(parent, 0, NULL) : NULL;
    g_autofree char *best = NULL;
    size_t best_likeness = 0;
    for (const char *name; dir && (name = g_dir_read_name(dir));) {
        size_t found = MAX(likeness(name, info->stem), likeness(name, info->name));
        if (g_strcmp0(name, info->name) == 0)
            found = SIZE_MAX;
        if (found > best_likeness) {
            g_free(best);
            best = g_build_filename(parent, name, NULL);
            best_likeness = found;
        }
    }
    return g_steal_pointer(&best);
}

bool ra_core_info_may_be(const struct ra_core_info *info, const char *name)
{
    if (!info->stem || !info->name)
        return true;
    return likeness(name, info->stem) > 0 || likeness(name, info->name) > 0 ||
           likeness(info->name, name) > 0;
}

char *ra_core_info_fault(const struct ra_core_info *info)
{
    if (info->verdict == RA_INFO_UNLISTED)
        return g_strdup_printf("RetroArch has no core info, since %s is not in libretro_directory "
                               "(%s): put it there and restart RetroArch",
                               info->stem, info->cores_folder);
    if (info->verdict == RA_INFO_NO_FILE)
        return g_strdup_printf("RetroArch has no core info, since %s has no %s.info: install that "
                               "file and restart RetroArch",
                               info->info_folder, info->stem);
    return NULL;
}
