#include "features/store/texts.h"

#include "base/file.h"
#include "base/work.h"
#include "model/value.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define VERSION 1
#define HEADER_FORMAT "emufs-%s %d\n"
#define HEADER_LIMIT 64

/* A change to one text, for the worker. */
struct change {
    const struct text_kind *kind;
    const char *name, *path;
    const GString *content;
    bool append;
    const char *old_path; /* of a rename */
};

bool texts_check_name(const struct text_kind *kind, const char *name, struct emu_error *err)
{
    return (kind->check_name ? kind->check_name : value_check_name)(name, err);
}

static bool fail_missing(const struct text_kind *kind, const char *name, struct emu_error *err)
{
    return emu_fail(err, EMU_NOT_FOUND, "this game has no %s \"%s\"", kind->noun, name);
}

static char *path_of(const struct game *game, const struct text_kind *kind, const char *name,
                     struct emu_error *err)
{
    g_autofree char *below = g_build_filename(kind->folder, name, NULL);
    return store_path(game, below, err);
}

/* The path of a text that exists. */
static char *find(const struct game *game, const struct text_kind *kind, const char *name,
                  struct stat *info, struct emu_error *err)
{
    g_autofree char *path = path_of(game, kind, name, err);
    if (!path)
        return NULL;
    if (texts_check_name(kind, name, NULL) && stat(path, info) == 0)
        return g_steal_pointer(&path);
    fail_missing(kind, name, err);
    return NULL;
}

bool texts_list(const struct game *game, const struct text_kind *kind, GPtrArray *names,
                struct emu_error *err)
{
    g_autofree char *folder = store_path(game, kind->folder, err);
    if (!folder)
        return false;
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
    store_list(folder, files);
    for (unsigned i = 0; i < files->len; i++) {
        if (texts_check_name(kind, files->pdata[i], NULL))
            g_ptr_array_add(names, g_strdup(files->pdata[i]));
    }
    return true;
}

bool texts_info(const struct game *game, const struct text_kind *kind, const char *name,
                struct text_info *info, struct emu_error *err)
{
    struct stat file;
    g_autofree char *path = find(game, kind, name, &file, err);
    if (!path)
        return false;
    int header = snprintf(NULL, 0, HEADER_FORMAT, kind->folder, VERSION);
    *info = (struct text_info){(uint64_t)MAX(file.st_size - header, 0), file.st_mtim};
    return true;
}

static GString *read_file(const struct text_kind *kind, const char *path, struct emu_error *err)
{
    g_autoptr(GString) content = file_read(path, kind->size_limit + HEADER_LIMIT, err);
    const char *body =
        content ? store_check_header(content, kind->folder, VERSION, path, err) : NULL;
    if (!body)
        return NULL;
    g_string_erase(content, 0, body - content->str);
    return g_steal_pointer(&content);
}

GString *texts_read(const struct game *game, const struct text_kind *kind, const char *name,
                    struct emu_error *err)
{
    g_autofree char *path = find(game, kind, name, &(struct stat){0}, err);
    return path ? read_file(kind, path, err) : NULL;
}

struct store_stamp texts_stamp(const struct game *game, const struct text_kind *kind,
                               const char *name)
{
    g_autofree char *path = path_of(game, kind, name, NULL);
    return path ? store_stamp_of(path) : (struct store_stamp){0};
}

static bool check_room(const struct change *change, struct emu_error *err)
{
    g_autofree char *folder = g_path_get_dirname(change->path);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    store_list(folder, names);
    return names->len < change->kind->count_limit ||
           emu_fail(err, EMU_TOO_BIG, "a game has at most %u %s; remove some",
                    change->kind->count_limit, change->kind->folder);
}

static bool check_size(const struct text_kind *kind, size_t size, struct emu_error *err)
{
    return size <= kind->size_limit ||
           emu_fail(err, EMU_TOO_BIG, "a %s holds at most %zu bytes", kind->noun, kind->size_limit);
}

static bool write_job(void *data, struct emu_error *err)
{
    const struct change *change = data;
    bool exists = access(change->path, F_OK) == 0;
    if (!exists && !check_room(change, err))
        return false;
    /* Read even to replace it: what is damaged, or of a newer emufs, is never overwritten. */
    g_autoptr(GString) old = exists ? read_file(change->kind, change->path, err) : g_string_new("");
    if (!old)
        return false;
    size_t kept = change->append ? old->len : 0;
    if (!check_size(change->kind, kept + change->content->len, err))
        return false;

    g_autoptr(GString) file = g_string_new(NULL);
    g_string_printf(file, HEADER_FORMAT, change->kind->folder, VERSION);
    g_string_append_len(file, old->str, (gssize)kept);
    g_string_append_len(file, change->content->str, (gssize)change->content->len);
    return file_write(change->path, file->str, file->len, err);
}

static bool rename_job(void *data, struct emu_error *err)
{
    const struct change *change = data;
    if (access(change->path, F_OK) == 0) {
        g_autoptr(GString) replaced = read_file(change->kind, change->path, err);
        if (!replaced)
            return false;
    }
    return rename(change->old_path, change->path) == 0 ||
           emu_fail_errno(err, errno, "cannot rename %s", change->old_path);
}

static bool remove_job(void *data, struct emu_error *err)
{
    const struct change *change = data;
    return unlink(change->path) == 0 ||
           emu_fail_errno(err, errno, "cannot remove %s", change->path);
}

static bool run_locked(struct session *session, const struct game *game, work_fn *job,
                       struct change *change, struct emu_error *err)
{
    int lock = store_lock(session, game, err);
    if (lock < 0)
        return false;
    bool ok = work_run(emu_loop(session->emu), job, change, err);
    store_unlock(session, lock);
    return ok;
}

/* Runs `job` if the change's name can have its content. */
static bool store(struct session *session, const struct game *game, work_fn *job,
                  struct change change, struct emu_error *err)
{
    const struct text_kind *kind = change.kind;
    if (!texts_check_name(kind, change.name, err) || !check_size(kind, change.content->len, err))
        return false;
    if (kind->check && !kind->check(session, game, change.name, change.content, err))
        return false;
    g_autofree char *path = path_of(game, kind, change.name, err);
    change.path = path;
    return path && run_locked(session, game, job, &change, err);
}

bool texts_write(struct session *session, const struct game *game, const struct text_kind *kind,
                 const char *name, const GString *content, struct emu_error *err)
{
    struct change change = {.kind = kind, .name = name, .content = content};
    return store(session, game, write_job, change, err);
}

bool texts_append(struct session *session, const struct game *game, const struct text_kind *kind,
                  const char *name, const GString *content, struct emu_error *err)
{
    g_assert(!kind->check);
    struct change change = {.kind = kind, .name = name, .content = content, .append = true};
    return store(session, game, write_job, change, err);
}

bool texts_remove(struct session *session, const struct game *game, const struct text_kind *kind,
                  const char *name, struct emu_error *err)
{
    g_autofree char *path = find(game, kind, name, &(struct stat){0}, err);
    return path && run_locked(session, game, remove_job, &(struct change){.path = path}, err);
}

bool texts_rename(struct session *session, const struct game *game, const struct text_kind *kind,
                  const char *from, const char *to, struct emu_error *err)
{
    g_autofree char *old_path = find(game, kind, from, &(struct stat){0}, err);
    g_autoptr(GString) content = old_path ? read_file(kind, old_path, err) : NULL;
    struct change change = {.kind = kind, .name = to, .content = content, .old_path = old_path};
    return content && store(session, game, rename_job, change, err);
}
