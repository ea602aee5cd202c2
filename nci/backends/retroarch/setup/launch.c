#include "backends/retroarch/setup/launch.h"

#include <getopt.h>

enum {
    APPEND = 256,
    OTHER
};

/* The options that take an argument, which must not be mistaken for the content. */
static const char short_options[] = "-:c:L:S:s:r:N:A:d:P:R:M:C:F:U:e:";
static const struct option long_options[] = {
    {"config", required_argument, NULL, 'c'},
    {"libretro", required_argument, NULL, 'L'},
    {"savestate", required_argument, NULL, 'S'},
    {"appendconfig", required_argument, NULL, APPEND},
    {"save", required_argument, NULL, OTHER},
    {"record", required_argument, NULL, OTHER},
    {"recordconfig", required_argument, NULL, OTHER},
    {"size", required_argument, NULL, OTHER},
    {"nodevice", required_argument, NULL, OTHER},
    {"dualanalog", required_argument, NULL, OTHER},
    {"device", required_argument, NULL, OTHER},
    {"set-shader", required_argument, NULL, OTHER},
    {"play-replay", required_argument, NULL, OTHER},
    {"record-replay", required_argument, NULL, OTHER},
    {"bsvplay", required_argument, NULL, OTHER},
    {"bsvrecord", required_argument, NULL, OTHER},
    {"sram-mode", required_argument, NULL, OTHER},
    {"connect", required_argument, NULL, OTHER},
    {"mitm-session", required_argument, NULL, OTHER},
    {"check-frames", required_argument, NULL, OTHER},
    {"port", required_argument, NULL, OTHER},
    {"nick", required_argument, NULL, OTHER},
    {"ups", required_argument, NULL, OTHER},
    {"bps", required_argument, NULL, OTHER},
    {"ips", required_argument, NULL, OTHER},
    {"xdelta", required_argument, NULL, OTHER},
    {"subsystem", required_argument, NULL, OTHER},
    {"max-frames", required_argument, NULL, OTHER},
    {"max-frames-ss", no_argument, NULL, OTHER},
    {"max-frames-ss-path", required_argument, NULL, OTHER},
    {"log-file", required_argument, NULL, OTHER},
    {"entryslot", required_argument, NULL, OTHER},
    {0},
};

static void set_path(const struct ra_launch *launch, char **path, const char *given)
{
    char *old = *path;
    *path =
        g_path_is_absolute(given) ? g_strdup(given) : g_build_filename(launch->folder, given, NULL);
    g_free(old);
}

static void set_appended(struct ra_launch *launch, const char *list)
{
    g_strfreev(launch->appended);
    launch->appended = g_strsplit(list, "|", -1);
    for (char **path = launch->appended; *path; path++)
        set_path(launch, path, *path);
}

void ra_launch_parse(struct ra_launch *launch, char **arguments)
{
    int count = (int)g_strv_length(arguments);
    optind = 0;
    for (int option; count > 0;) {
        option = getopt_long(count, arguments, short_options, long_options, NULL);
        if (option == -1)
            break;
        if (option == 'c')
            set_path(launch, &launch->config, optarg);
        else if (option == 'L')
            set_path(launch, &launch->core, optarg);
        else if (option == 'S')
            set_path(launch, &launch->states, optarg);
        else if (option == APPEND)
            set_appended(launch, optarg);
        else if (option == 1 && !launch->content)
            set_path(launch, &launch->content, optarg);
    }
    /* What follows "--". */
    if (optind < count && !launch->content)
        set_path(launch, &launch->content, arguments[optind]);
}

static const char *folder_in(char **environment, const char *name)
{
    const char *value = g_environ_getenv(environment, name);
    return value && g_path_is_absolute(value) ? value : NULL;
}

void ra_launch_read(struct ra_launch *launch, const struct ra_process *process)
{
    g_auto(GStrv) environment = process->pid ? ra_process_environment(process) : g_get_environ();
    const char *home = folder_in(environment, "HOME");
    const char *configs = folder_in(environment, "XDG_CONFIG_HOME");
    *launch = (struct ra_launch){
        .home = g_strdup(home ? home : g_get_home_dir()),
        .folder = ra_process_folder(process),
        .appended = g_new0(char *, 1),
    };
    launch->own_folder = configs ? g_build_filename(configs, "retroarch", NULL)
                                 : g_build_filename(launch->home, ".config/retroarch", NULL);
    g_auto(GStrv) arguments = ra_process_arguments(process);
    if (launch->folder)
        ra_launch_parse(launch, arguments);
}

void ra_launch_clear(struct ra_launch *launch)
{
    g_free(launch->home);
    g_free(launch->own_folder);
    g_free(launch->folder);
    g_free(launch->config);
    g_strfreev(launch->appended);
    g_free(launch->core);
    g_free(launch->states);
    g_free(launch->content);
}
