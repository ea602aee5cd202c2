#include "features/play/recent_games.h"

#include "base/file.h"
#include "base/text.h"
#include "base/work.h"
#include "features/store/store.h"

#include <unistd.h>

#define FORMAT "recent"
#define VERSION 1
#define FILE_LIMIT ((size_t)128 * 1024)

static char *list_path(void)
{
    g_autofree char *folder = file_state_folder();
    return g_build_filename(folder, "recent", NULL);
}

bool recent_games_list(GPtrArray *paths, struct emu_error *err)
{
    g_autofree char *file = list_path();
    if (access(file, F_OK) != 0)
        return true;
    g_autoptr(GString) content = file_read(file, FILE_LIMIT, err);
    const char *body = content ? store_check_header(content, FORMAT, VERSION, file, err) : NULL;
    if (!body)
        return false;
    g_auto(GStrv) lines = text_words(body, "\r\n");
    for (size_t i = 0; i < RECENT_GAMES_LIMIT && lines[i]; i++) {
        char *path = g_uri_unescape_string(lines[i], NULL);
        if (path)
            g_ptr_array_add(paths, path);
    }
    return true;
}

static bool add_job(void *data, struct emu_error *err)
{
    const char *latest = *(const char **)data;
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    unsigned at = 0;
    if (!recent_games_list(paths, err))
        return false;
    bool listed = g_ptr_array_find_with_equal_func(paths, latest, g_str_equal, &at);
    if (listed && at == 0)
        return true;
    if (listed)
        g_ptr_array_remove_index(paths, at);
    g_ptr_array_insert(paths, 0, g_strdup(latest));

    g_autoptr(GString) text = g_string_new("emufs-" FORMAT " " G_STRINGIFY(VERSION) "\n");
    for (unsigned i = 0; i < MIN(paths->len, RECENT_GAMES_LIMIT); i++) {
        g_string_append_uri_escaped(text, paths->pdata[i], "/", TRUE);
        g_string_append_c(text, '\n');
    }
    g_autofree char *file = list_path();
    return file_write(file, text->str, text->len, err);
}

bool recent_games_add(struct loop *loop, const char *path, struct emu_error *err)
{
    return work_run(loop, add_job, (void *)&path, err);
}
