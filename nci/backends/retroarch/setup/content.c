#include "backends/retroarch/setup/content.h"

#include "backends/common/paths.h"
#include "base/file.h"
#include "base/json.h"

#include <string.h>

#define HISTORY "content_history.lpl"
#define HISTORY_LIMIT ((size_t)16 * 1024 * 1024)

/* "/roms/all.zip#sub/game.gb" gives "/roms/game". */
static char *shorten(const char *path)
{
    g_autofree char *outer = g_strdup(path);
    g_autofree char *lower = g_ascii_strdown(path, -1);
    const char *archive = strstr(lower, ".zip#") ? strstr(lower, ".zip#") : strstr(lower, ".7z#");
    const char *inner = path;
    if (archive) {
        outer[archive - lower] = '\0';
        inner = strchr(path + (archive - lower), '#') + 1;
    }
    g_autofree char *folder = g_path_get_dirname(outer);
    g_autofree char *name = g_path_get_basename(inner);
    if (strrchr(name, '.'))
        *strrchr(name, '.') = '\0';
    return g_build_filename(folder, name, NULL);
}

static void consider(GPtrArray *found, const char *path, const char *game)
{
    g_autofree char *content = path ? shorten(path) : NULL;
    g_autofree char *name = content ? g_path_get_basename(content) : NULL;
    if (content && (!game || g_str_equal(name, game)) &&
        !g_ptr_array_find_with_equal_func(found, content, g_str_equal, NULL))
        g_ptr_array_add(found, g_steal_pointer(&content));
}

/* RetroArch moves a game to the top as it loads it, and leaves the file alone if it is there. */
static char *top_of(struct ra_config *config, const char *history)
{
    g_autoptr(GString) text = file_read(history, HISTORY_LIMIT, NULL);
    g_autoptr(cJSON) list = text ? json_parse(text->str, text->len, NULL, NULL) : NULL;
    const cJSON *top = cJSON_GetArrayItem(json_get(list, "items"), 0);
    return ra_config_expand(config, json_string(top, "path"));
}

/* Releases keep the history in different places. */
static char *find_history(struct ra_config *config, const char *config_path,
                          const struct ra_launch *launch)
{
    g_autofree char *beside = config_path ? g_path_get_dirname(config_path) : NULL;
    g_autofree char *chosen = ra_config_path(config, "content_history_directory");
    g_autofree char *lists = ra_config_path(config, "playlist_directory");
    if (!lists)
        lists = g_build_filename(launch->own_folder, "playlists", NULL);
    char *paths[] = {
        ra_config_path(config, "content_history_path"),
        chosen ? g_build_filename(chosen, HISTORY, NULL) : NULL,
        beside ? g_build_filename(beside, HISTORY, NULL) : NULL,
        g_build_filename(lists, "builtin", HISTORY, NULL),
    };
    const char *newest = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
        if (paths[i])
            ra_config_depend_on(config, paths[i]);
        if (paths[i] && ra_paths_modified(paths[i]) > (newest ? ra_paths_modified(newest) : -1))
            newest = paths[i];
    }
    char *history = g_strdup(newest);
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++)
        g_free(paths[i]);
    return history;
}

GPtrArray *ra_content_find(struct ra_config *config, const char *config_path,
                           const struct ra_launch *launch, int64_t started, const char *game)
{
    GPtrArray *found = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *history = NULL;
    if (config_path && ra_config_switch(config, "history_list_enable", true))
        history = find_history(config, config_path, launch);
    g_autofree char *top = history ? top_of(config, history) : NULL;
    if (top && ra_paths_modified(history) >= started)
        consider(found, top, game);
    consider(found, launch->content, game);
    consider(found, top, game);
    return found;
}

char *ra_content_folder_name(const char *content)
{
    g_autofree char *folder = g_path_get_dirname(content);
    return g_path_get_basename(folder);
}
