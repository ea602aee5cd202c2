#include "backends/common/config.h"

#include "backends/common/paths.h"
#include "base/file.h"
#include "base/text.h"

#include <string.h>

#define FILE_LIMIT ((size_t)4 * 1024 * 1024)
#define INCLUDE "#include "
#define INCLUDE_DEPTH 16 /* as RetroArch's */
#define INCLUDES_LIMIT 64

/* Relative to the home folder unless absolute. */
static const char *const usual_places[] = {
    ".config/retroarch/retroarch.cfg",
    ".retroarch.cfg",
    ".var/app/org.libretro.RetroArch/config/retroarch/retroarch.cfg",
    ".local/share/Steam/steamapps/common/RetroArch/retroarch.cfg",
    ".steam/steam/steamapps/common/RetroArch/retroarch.cfg",
    "snap/retroarch/current/.config/retroarch/retroarch.cfg",
    "/opt/retropie/configs/all/retroarch.cfg",
};

/* One file with all that it includes. */
struct reading {
    struct ra_config *config;
    GHashTable *values;
    unsigned includes;
};

static GHashTable *table_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

void ra_config_init(struct ra_config *config, const char *home, const char *program,
                    const char *folder)
{
    *config = (struct ra_config){table_new(), g_strdup(home), g_strdup(program), g_strdup(folder),
                                 table_new()};
}

void ra_config_clear(struct ra_config *config)
{
    g_hash_table_unref(config->values);
    g_hash_table_unref(config->files);
    g_free(config->home);
    g_free(config->program);
    g_free(config->folder);
}

void ra_config_depend_on(struct ra_config *config, const char *path)
{
    int64_t modified = ra_paths_modified(path);
    g_hash_table_insert(config->files, g_strdup(path), g_memdup2(&modified, sizeof modified));
}

static char *take_value(char *text)
{
    text = g_strchug(text);
    bool quoted = *text == '"';
    text += quoted;
    return g_strndup(text, strcspn(text, quoted ? "\"" : " \t#"));
}

static void parse_line(GHashTable *values, char *line)
{
    char *value = strchr(line, '=');
    if (!value)
        return;
    *value++ = '\0';
    const char *key = g_strstrip(line);
    if (*key && *key != '#' && !g_hash_table_contains(values, key))
        g_hash_table_insert(values, g_strdup(key), take_value(value));
}

static bool read_file(struct reading *reading, const char *path, unsigned depth,
                      struct emu_error *err);

static void include(struct reading *reading, char *line, const char *from, unsigned depth)
{
    g_autofree char *name = take_value(line + strlen(INCLUDE));
    g_autofree char *folder = g_path_get_dirname(from);
    g_autofree char *path = *name == '~' ? ra_config_expand(reading->config, name)
                                         : g_canonicalize_filename(name, folder);
    if (depth < INCLUDE_DEPTH && ++reading->includes <= INCLUDES_LIMIT)
        read_file(reading, path, depth + 1, NULL);
}

/* Without a `path`, nothing is included. */
static void parse(struct reading *reading, char *text, const char *path, unsigned depth)
{
    for (char *rest = text + text_mark_length(text); rest;) {
        char *line = strsep(&rest, "\r\n");
        if (path && g_str_has_prefix(line, INCLUDE))
            include(reading, line, path, depth);
        else
            parse_line(reading->values, line);
    }
}

static bool read_file(struct reading *reading, const char *path, unsigned depth,
                      struct emu_error *err)
{
    g_auto(GStrv) mounts = ra_paths_mounts();
    g_autofree char *real = ra_paths_resolve(path, mounts);
    if (!real)
        return emu_fail(err, EMU_INVALID, "%s leads into an emufs mount, or in a circle", path);
    ra_config_depend_on(reading->config, path);
    g_autoptr(GString) text = file_read(path, FILE_LIMIT, err);
    if (text)
        parse(reading, text->str, path, depth);
    return text != NULL;
}

static void take_over(struct reading *reading)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, reading->values);
    for (void *key, *value; g_hash_table_iter_next(&each, &key, &value);) {
        g_hash_table_iter_steal(&each);
        g_hash_table_replace(reading->config->values, key, value);
    }
    g_hash_table_unref(reading->values);
}

void ra_config_add_text(struct ra_config *config, const char *text, size_t length)
{
    struct reading reading = {config, table_new(), 0};
    g_autofree char *copy = g_strndup(text, length);
    parse(&reading, copy, NULL, 0);
    take_over(&reading);
}

bool ra_config_add_file(struct ra_config *config, const char *path, struct emu_error *err)
{
    struct reading reading = {config, table_new(), 0};
    bool ok = read_file(&reading, path, 0, err);
    take_over(&reading);
    return ok;
}

const char *ra_config_text(const struct ra_config *config, const char *key)
{
    return g_hash_table_lookup(config->values, key);
}

bool ra_config_switch(const struct ra_config *config, const char *key, bool otherwise)
{
    const char *value = ra_config_text(config, key);
    bool on = otherwise;
    return value && text_switch(value, &on) ? on : otherwise;
}

int ra_config_number(const struct ra_config *config, const char *key, int min, int max,
                     int otherwise)
{
    const char *value = ra_config_text(config, key);
    int64_t number = 0;
    return value && text_number(value, key, min, max, &number, NULL) ? (int)number : otherwise;
}

char *ra_config_expand(const struct ra_config *config, const char *text)
{
    if (!text || !*text || g_str_equal(text, "default"))
        return NULL;
    if (*text == '~')
        return g_build_filename(config->home, text + 1, NULL);
    if (*text == ':')
        return config->program ? g_build_filename(config->program, text + 1, NULL) : NULL;
    if (g_path_is_absolute(text))
        return g_strdup(text);
    return config->folder ? g_build_filename(config->folder, text, NULL) : NULL;
}

char *ra_config_path(const struct ra_config *config, const char *key)
{
    return ra_config_expand(config, ra_config_text(config, key));
}

GPtrArray *ra_config_places(const char *own_folder, const char *home)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(paths, g_build_filename(own_folder, "retroarch.cfg", NULL));
    for (size_t i = 0; i < G_N_ELEMENTS(usual_places); i++)
        g_ptr_array_add(paths, g_canonicalize_filename(usual_places[i], home));
    return paths;
}
