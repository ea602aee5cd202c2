#include "backends/retroarch/setup/process.h"

#include "base/file.h"
#include "base/loop.h"

#include <fcntl.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define ENTRY_LIMIT ((size_t)32 * 1024 * 1024)
#define SEARCH_EVERY (250 * MILLISECONDS)
#define SLEEPS_KEY "\nvoluntary_ctxt_switches:"
#define LIBRARIES_KEY "\nVmLib:"
#define WRITTEN_KEY "\nwchar:"
#define USED_KEY "Referenced:"
#define SECOND_CORE_FOLDER "/retroarch_temp/"

static GString *read_entry(const struct ra_process *process, const char *name)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/%s", process->pid, name);
    return process->pid ? file_read(path, ENTRY_LIMIT, NULL) : NULL;
}

static char **read_strings(const struct ra_process *process, const char *name)
{
    g_autoptr(GString) text = read_entry(process, name);
    g_autoptr(GStrvBuilder) strings = g_strv_builder_new();
    for (size_t at = 0; text && at < text->len; at += strlen(text->str + at) + 1)
        g_strv_builder_add(strings, text->str + at);
    return g_strv_builder_end(strings);
}

static bool names_retroarch(const char *path)
{
    g_autofree char *name = g_path_get_basename(path);
    return g_ascii_strncasecmp(name, "retroarch", strlen("retroarch")) == 0;
}

char **ra_process_arguments(const struct ra_process *process)
{
    g_auto(GStrv) words = read_strings(process, "cmdline");
    g_autofree char *first = g_path_get_basename(words[0] ? words[0] : "");
    char **program = words;
    /* Started through the dynamic loader, whose own options come first. */
    if (g_str_has_prefix(first, "ld-") || g_str_has_prefix(first, "ld.so")) {
        while (*program && !names_retroarch(*program))
            program++;
    }
    return g_strdupv(program);
}

char **ra_process_environment(const struct ra_process *process)
{
    return read_strings(process, "environ");
}

char *ra_process_folder(const struct ra_process *process)
{
    g_autofree char *link = g_strdup_printf("/proc/%d/cwd", process->pid);
    return g_file_read_link(link, NULL);
}

char *ra_process_path(const struct ra_process *process, const char *path)
{
    return process->pid ? g_strdup_printf("/proc/%d/root%s", process->pid, path) : g_strdup(path);
}

/* The file that a line of `maps` names, if that holds code; else NULL. */
static char *code_file_of(char *line)
{
    char *path = strchr(line, '/');
    const char *rights = strchr(line, ' ');
    if (!path || !rights || !g_str_has_prefix(rights, " r-x"))
        return NULL;
    if (g_str_has_suffix(path, " (deleted)"))
        path[strlen(path) - strlen(" (deleted)")] = '\0';
    return path;
}

static void find_cores(struct ra_process *process)
{
    g_autoptr(GString) maps = read_entry(process, "maps");
    const char *core = NULL;
    bool second_core = false;
    for (char *rest = maps ? maps->str : NULL; rest;) {
        const char *path = code_file_of(strsep(&rest, "\n"));
        if (path && strstr(path, SECOND_CORE_FOLDER))
            second_core = true;
        else if (path && g_str_has_suffix(path, ".so") && strstr(strrchr(path, '/'), "_libretro"))
            core = path;
    }
    if (g_strcmp0(core, process->core) == 0 && second_core == process->second_core)
        return;
    g_free(process->core);
    process->core = g_strdup(core);
    process->second_core = second_core;
    process->edition++;
}

static void forget(struct ra_process *process)
{
    g_clear_pointer(&process->core, g_free);
    *process = (struct ra_process){.address = process->address, .edition = process->edition + 1};
}

void ra_process_clear(struct ra_process *process)
{
    forget(process);
}

static uint64_t read_start_ticks(const struct ra_process *process)
{
    enum {
        START_TICKS = 20 /* counted from the end of the program's name */
    };
    g_autoptr(GString) stat = read_entry(process, "stat");
    const char *after_name = stat ? strrchr(stat->str, ')') : NULL;
    g_auto(GStrv) fields = g_strsplit(after_name ? after_name : "", " ", START_TICKS + 2);
    if (g_strv_length(fields) <= START_TICKS)
        return 0;
    return g_ascii_strtoull(fields[START_TICKS], NULL, 10);
}

/* False if the process is gone. Its libraries are listed again only when their size has changed. */
static bool check_on(struct ra_process *process)
{
    g_autoptr(GString) status = read_entry(process, "status");
    const char *libraries = status ? strstr(status->str, LIBRARIES_KEY) : NULL;
    if (!libraries)
        return false;
    uint64_t size = g_ascii_strtoull(libraries + strlen(LIBRARIES_KEY), NULL, 10);
    if (process->start_ticks && size == process->libraries_size)
        return true;
    uint64_t start_ticks = read_start_ticks(process);
    if (process->start_ticks && start_ticks != process->start_ticks)
        return false;
    process->start_ticks = start_ticks;
    process->libraries_size = size;
    find_cores(process);
    return true;
}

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

/* The owner of the port may be a tunnel. */
static bool is_retroarch(struct ra_process *process)
{
    g_auto(GStrv) arguments = ra_process_arguments(process);
    return check_on(process) && (process->core || (arguments[0] && names_retroarch(arguments[0])));
}

void ra_process_find(struct ra_process *process)
{
    struct net_listener listener = {0};
    if (!net_is_loopback(&process->address))
        return;
    net_find_udp_listener(ntohs(process->address.sin_port), &listener);
    if (listener.inode != process->socket) {
        forget(process);
        process->pid = listener.inode ? find_owner(listener.inode) : 0;
        if (!is_retroarch(process))
            forget(process);
        process->socket = listener.inode;
    } else if (process->pid && !check_on(process)) {
        forget(process);
    }
    process->searched = loop_now();
}

void ra_process_update(struct ra_process *process)
{
    if (process->pid && check_on(process))
        return;
    bool out_of_sight = !process->pid && process->socket;
    if (!out_of_sight || loop_now() - process->searched > SEARCH_EVERY)
        ra_process_find(process);
}

int64_t ra_process_started(const struct ra_process *process)
{
    struct timespec uptime;
    clock_gettime(CLOCK_BOOTTIME, &uptime);
    int64_t boot = g_get_real_time() - (uptime.tv_sec * SECONDS + uptime.tv_nsec / 1000);
    return boot + (int64_t)process->start_ticks * SECONDS / sysconf(_SC_CLK_TCK);
}

bool ra_process_activity(const struct ra_process *process, struct ra_activity *activity)
{
    g_autoptr(GString) status = read_entry(process, "status");
    const char *sleeps = status ? strstr(status->str, SLEEPS_KEY) : NULL;
    if (!sleeps)
        return false;
    activity->asleep = strstr(status->str, "\nState:\tS") != NULL;
    activity->sleeps = g_ascii_strtoull(sleeps + strlen(SLEEPS_KEY), NULL, 10);
    return true;
}

int64_t ra_process_busy_time(const struct ra_process *process)
{
    /* Of all threads, since a video driver may draw in its own. */
    clockid_t clock;
    struct timespec used;
    if (!process->pid || clock_getcpuclockid(process->pid, &clock) != 0 ||
        clock_gettime(clock, &used) != 0)
        return 0;
    return used.tv_sec * G_USEC_PER_SEC + used.tv_nsec / 1000;
}

uint64_t ra_process_bytes_written(const struct ra_process *process)
{
    g_autoptr(GString) io = read_entry(process, "io");
    const char *written = io ? strstr(io->str, WRITTEN_KEY) : NULL;
    return written ? g_ascii_strtoull(written + strlen(WRITTEN_KEY), NULL, 10) : 0;
}

bool ra_process_forget_core_use(const struct ra_process *process)
{
    static const char mapped_files = '3';
    g_autofree char *path = g_strdup_printf("/proc/%d/clear_refs", process->pid);
    int fd = process->core ? open(path, O_WRONLY | O_CLOEXEC) : -1;
    if (fd < 0)
        return false;
    bool ok = write(fd, &mapped_files, 1) == 1;
    close(fd);
    return ok;
}

static bool has_some(const char *line, const char *key)
{
    return g_str_has_prefix(line, key) && g_ascii_strtoull(line + strlen(key), NULL, 10) > 0;
}

bool ra_process_core_pages(const struct ra_process *process, struct ra_core_pages *pages)
{
    g_autoptr(GString) mappings = process->core ? read_entry(process, "smaps") : NULL;
    bool in_core = false;
    bool found = false;
    *pages = (struct ra_core_pages){0};
    for (char *rest = mappings ? mappings->str : NULL; rest;) {
        char *line = strsep(&rest, "\n");
        if (g_strcmp0(code_file_of(line), process->core) == 0) {
            in_core = true;
        } else if (in_core && g_str_has_prefix(line, USED_KEY)) {
            pages->used |= has_some(line, USED_KEY);
            found = true;
            in_core = false;
        } else if (in_core) {
            pages->shared |= has_some(line, "Shared_Clean:") || has_some(line, "Shared_Dirty:");
        }
    }
    return found;
}
