#include "backends/retroarch/setup/config.h"

#include "base/file.h"
#include "base/text.h"

#include <string.h>

#define DEFAULT_PORT 55355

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

static void parse_line(GHashTable *values, char *line)
{
    char *value = strchr(line, '=');
    if (!value)
        return;
    *value++ = '\0';
    const char *key = g_strstrip(line);
    value = g_strchug(value);
    bool quoted = *value == '"';
    value += quoted;
    if (*key && *key != '#' && !g_hash_table_contains(values, key))
        g_hash_table_insert(values, g_strdup(key),
                            g_strndup(value, strcspn(value, quoted ? "\"" : " \t#")));
}

GHashTable *config_parse(const char *text, size_t length)
{
    GHashTable *values = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autofree char *copy = g_strndup(text, length);
    char *rest = copy + text_mark_length(copy);
    while (rest)
        parse_line(values, strsep(&rest, "\r\n"));
    return values;
}

static struct config *config_read(const char *path, struct emu_error *err)
{
    g_autoptr(GString) text = path ? file_read(path, CONFIG_LIMIT, err) : g_string_new(NULL);
    if (!text)
        return NULL;
    struct config *config = g_new(struct config, 1);
    config->path = g_strdup(path);
    config->values = config_parse(text->str, text->len);
    return config;
}

struct config *config_load(const struct emu_options *options, const struct sockaddr_in *address,
                           struct emu_error *err)
{
    if (options->config || !net_is_loopback(address))
        return config_read(options->config, err);

    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(paths,
                    g_build_filename(g_get_user_config_dir(), "retroarch/retroarch.cfg", NULL));
    for (size_t i = 0; i < G_N_ELEMENTS(usual_places); i++)
        g_ptr_array_add(paths, g_canonicalize_filename(usual_places[i], g_get_home_dir()));

    /* RetroArch writes its file on exit, so commands may be on though the file says off. */
    struct config *likely = NULL;
    for (unsigned i = 0; i < paths->len; i++) {
        g_autoptr(ra_config) config = config_read(paths->pdata[i], NULL);
        if (!config ||
            config_number(config, "network_cmd_port", 1, 65535, DEFAULT_PORT) != options->port)
            continue;
        if (config_switch(config, "network_cmd_enable", false)) {
            g_clear_pointer(&likely, config_free);
            return g_steal_pointer(&config);
        }
        likely = likely ? likely : g_steal_pointer(&config);
    }
    return likely ? likely : config_read(NULL, err);
}

void config_free(struct config *config)
{
    g_free(config->path);
    g_hash_table_unref(config->values);
    g_free(config);
}

bool config_switch(const struct config *config, const char *key, bool otherwise)
{
    const char *value = g_hash_table_lookup(config->values, key);
    bool on = otherwise;
    return value && text_switch(value, &on) ? on : otherwise;
}

int config_number(const struct config *config, const char *key, int min, int max, int otherwise)
{
    const char *value = g_hash_table_lookup(config->values, key);
    int64_t number = 0;
    return value && text_number(value, key, min, max, &number, NULL) ? (int)number : otherwise;
}

char *config_folder(const struct config *config, const char *key)
{
    const char *value = g_hash_table_lookup(config->values, key);
    if (!value)
        return NULL;
    if (*value == '~')
        return g_build_filename(g_get_home_dir(), value + 1, NULL);
    /* ':' is RetroArch's own folder, where a portable install keeps this file too. */
    if (*value == ':') {
        g_autofree char *folder = g_path_get_dirname(config->path);
        return g_build_filename(folder, value + 1, NULL);
    }
    return g_path_is_absolute(value) ? g_strdup(value) : NULL;
}
