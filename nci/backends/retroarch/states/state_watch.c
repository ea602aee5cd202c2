#include "backends/retroarch/states/state_watch.h"

#include <errno.h>
#include <sys/inotify.h>
#include <unistd.h>

#define EVENTS (IN_OPEN | IN_MODIFY | IN_CLOSE | IN_MOVED_TO | IN_ONLYDIR)

static bool add_folder(struct ra_watch *watch, const char *folder, struct emu_error *err)
{
    int descriptor = inotify_add_watch(watch->inotify, folder, EVENTS);
    if (descriptor < 0)
        return errno == ENOENT || emu_fail_errno(err, errno, "cannot watch %s", folder);
    g_hash_table_insert(watch->folders, GINT_TO_POINTER(descriptor), g_strdup(folder));
    return true;
}

bool ra_watch_begin(struct ra_watch *watch, int *inotify, const struct ra_places *places,
                    struct emu_error *err)
{
    if (*inotify < 0)
        *inotify = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    int cause = errno;
    *watch = (struct ra_watch){
        .inotify = *inotify,
        .places = places,
        .linked = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .folders = g_hash_table_new_full(NULL, NULL, NULL, g_free),
        .files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
    };
    if (*inotify < 0)
        return emu_fail_errno(err, cause, "cannot use inotify, which shows what RetroArch writes");

    for (unsigned i = 0; i < places->folders->len; i++) {
        if (!add_folder(watch, places->folders->pdata[i], err))
            return false;
    }
    g_autoptr(GPtrArray) files = ra_places_files(places);
    for (unsigned i = 0; i < files->len; i++) {
        g_autofree char *real = ra_places_resolve(places, files->pdata[i]);
        g_autofree char *folder = real ? g_path_get_dirname(real) : NULL;
        if (!real || g_str_equal(real, files->pdata[i]))
            continue;
        if (!add_folder(watch, folder, err))
            return false;
        g_hash_table_add(watch->linked, g_steal_pointer(&real));
    }
    return true;
}

void ra_watch_abandon(struct ra_watch *watch)
{
    g_clear_pointer(&watch->folders, g_hash_table_unref);
    g_clear_pointer(&watch->linked, g_hash_table_unref);
    g_clear_pointer(&watch->files, g_hash_table_unref);
}

void ra_watch_end(struct ra_watch *watch)
{
    if (!watch->folders)
        return;
    GHashTableIter each;
    g_hash_table_iter_init(&each, watch->folders);
    for (void *descriptor; g_hash_table_iter_next(&each, &descriptor, NULL);)
        inotify_rm_watch(watch->inotify, GPOINTER_TO_INT(descriptor));
    /* What is still queued would pile up. */
    ra_watch_update(watch);
    ra_watch_abandon(watch);
}

static void take_event(struct ra_watch *watch, const struct inotify_event *event)
{
    const char *folder = g_hash_table_lookup(watch->folders, GINT_TO_POINTER(event->wd));
    if (!folder || event->len == 0 || event->mask & IN_ISDIR)
        return;
    g_autofree char *path = g_build_filename(folder, event->name, NULL);
    bool is_picture = watch->places->pictures && g_str_has_suffix(path, ".png");
    if (!is_picture && !ra_places_holds(watch->places, path) &&
        !g_hash_table_contains(watch->linked, path))
        return;
    struct ra_file_events *file = g_hash_table_lookup(watch->files, path);
    if (!file) {
        file = g_new0(struct ra_file_events, 1);
        g_hash_table_insert(watch->files, g_steal_pointer(&path), file);
    }
    watch->events++;
    watch->writes += (event->mask & (IN_MODIFY | IN_CLOSE_WRITE)) != 0;
    if (event->mask & IN_MOVED_TO) {
        *file = (struct ra_file_events){.arrived = true};
        return;
    }
    file->opened |= (event->mask & IN_OPEN) != 0;
    file->read |= (event->mask & IN_CLOSE_NOWRITE) != 0;
    file->busy = !(event->mask & IN_CLOSE);
    if (event->mask & (IN_MODIFY | IN_CLOSE_WRITE) && !file->written) {
        file->written = true;
        file->read_first = file->read;
        file->arrived = false;
    }
}

void ra_watch_update(struct ra_watch *watch)
{
    _Alignas(struct inotify_event) char buffer[4096];
    for (ssize_t length; (length = read(watch->inotify, buffer, sizeof buffer)) > 0;) {
        for (const char *at = buffer; at < buffer + length;) {
            const struct inotify_event *event = (const void *)at;
            take_event(watch, event);
            at += sizeof *event + event->len;
        }
    }
}

void ra_watch_restart(struct ra_watch *watch)
{
    ra_watch_update(watch);
    GHashTableIter each;
    g_hash_table_iter_init(&each, watch->files);
    for (void *value; g_hash_table_iter_next(&each, NULL, &value);) {
        struct ra_file_events *file = value;
        *file = (struct ra_file_events){.arrived = file->arrived};
    }
}

struct ra_file_events ra_watch_events(const struct ra_watch *watch, const char *real_path)
{
    const struct ra_file_events *file =
        real_path ? g_hash_table_lookup(watch->files, real_path) : NULL;
    return file ? *file : (struct ra_file_events){0};
}

GPtrArray *ra_watch_written(const struct ra_watch *watch)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    GHashTableIter each;
    g_hash_table_iter_init(&each, watch->files);
    for (void *path, *file; g_hash_table_iter_next(&each, &path, &file);) {
        if (((struct ra_file_events *)file)->written)
            g_ptr_array_add(paths, g_strdup(path));
    }
    return paths;
}
