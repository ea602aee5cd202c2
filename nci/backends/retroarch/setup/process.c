#include "backends/retroarch/setup/process.h"

#include "base/file.h"

#include <string.h>

#define MAPS_LIMIT ((size_t)16 * 1024 * 1024)
#define STATUS_LIMIT 65536
#define CORE_SUFFIX "_libretro.so\n"
#define SLEEPS_KEY "\nvoluntary_ctxt_switches:"

static bool has_open(const char *pid, const char *file)
{
    g_autofree char *folder = g_strdup_printf("/proc/%s/fd", pid);
    g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
    for (const char *name; dir && (name = g_dir_read_name(dir));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        g_autofree char *target = g_file_read_link(path, NULL);
        if (g_strcmp0(target, file) == 0)
            return true;
    }
    return false;
}

static int find_owner(unsigned long socket)
{
    g_autofree char *file = g_strdup_printf("socket:[%lu]", socket);
    g_autoptr(GDir) dir = g_dir_open("/proc", 0, NULL);
    for (const char *name; dir && (name = g_dir_read_name(dir));) {
        if (g_ascii_isdigit(*name) && has_open(name, file))
            return (int)g_ascii_strtoll(name, NULL, 10);
    }
    return 0;
}

static GString *read_entry(const struct process *process, const char *name, size_t limit)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/%s", process->pid, name);
    return process->pid ? file_read(path, limit, NULL) : NULL;
}

char *process_find_core(struct process *process, const struct sockaddr_in *address)
{
    struct net_listener listener = {0};
    if (!net_is_loopback(address) || !net_find_udp_listener(ntohs(address->sin_port), &listener))
        return NULL;
    if (listener.inode != process->socket)
        *process = (struct process){listener.inode, find_owner(listener.inode)};

    g_autoptr(GString) maps = read_entry(process, "maps", MAPS_LIMIT);
    char *suffix = maps ? strstr(maps->str, CORE_SUFFIX) : NULL;
    if (!suffix)
        return NULL;
    *strchr(suffix, '.') = '\0';
    return g_path_get_basename(maps->str);
}

bool process_activity(const struct process *process, struct process_activity *activity)
{
    g_autoptr(GString) status = read_entry(process, "status", STATUS_LIMIT);
    const char *sleeps = status ? strstr(status->str, SLEEPS_KEY) : NULL;
    if (!sleeps)
        return false;
    activity->asleep = strstr(status->str, "\nState:\tS") != NULL;
    activity->sleeps = g_ascii_strtoull(sleeps + strlen(SLEEPS_KEY), NULL, 10);
    return true;
}
