#include "features/store/inheritance.h"

#include "base/file.h"
#include "base/work.h"
#include "features/store/following.h"
#include "features/store/game_key.h"
#include "features/store/previous.h"
#include "features/store/variables.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define OPEN_FOLDERS 4

static const char *const copied_folders[] = {"notes", "types"};

/* The folders of the two builds. */
struct bequest {
    const char *from, *to;
};

static bool copy_file(struct bequest bequest, const char *name, struct emu_error *err)
{
    err = EMU_ERROR_OR_OWN(err);
    g_autofree char *from = g_build_filename(bequest.from, name, NULL);
    g_autofree char *to = g_build_filename(bequest.to, name, NULL);
    g_autoptr(GString) content = file_read(from, NAME_FILE_LIMIT, err);
    if (!content)
        return err->code == EMU_NOT_FOUND;
    return file_write(to, content->str, content->len, err);
}

static bool copy_folder(struct bequest bequest, const char *folder, struct emu_error *err)
{
    g_autofree char *from = g_build_filename(bequest.from, folder, NULL);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    store_list(from, names);
    for (unsigned i = 0; i < names->len; i++) {
        g_autofree char *name = g_build_filename(folder, names->pdata[i], NULL);
        if (!copy_file(bequest, name, err))
            return false;
    }
    return true;
}

/* The own variable that `text` starts with, as in "enemies[3].x", or NULL. */
static const char *own_name_in(const struct name_file *own, const char *text)
{
    g_autofree char *start = g_strdup(text);
    for (size_t end = strlen(start); end > 0; end--) {
        if (start[end] && !strchr(".[", start[end]))
            continue;
        start[end] = '\0';
        void *name = NULL;
        if (g_hash_table_lookup_extended(own->values, start, &name, NULL))
            return name;
    }
    return NULL;
}

/* Whether the own variable `name` comes down to an address, and not to a label. */
static bool is_fixed(const struct name_file *own, const char *name)
{
    for (unsigned depth = 0; name && depth <= VARIABLES_NESTING_LIMIT; depth++) {
        const char *definition = g_hash_table_lookup(own->values, name);
        struct value value;
        if (following_is(name, definition))
            return false;
        if (!value_parse(definition, &value, NULL) || value.place.base != PLACE_VARIABLE)
            return true;
        name = own_name_in(own, value.place.name);
    }
    return name != NULL;
}

static bool store_rows(GString *rows, const char *folder, const char *format, struct emu_error *err)
{
    g_autoptr(GString) empty = name_file_begin(format);
    g_autofree char *path = g_build_filename(folder, format, NULL);
    return rows->len == empty->len || name_file_store(rows, path, err);
}

static struct name_file *load_rows(const char *folder, const char *format, struct emu_error *err)
{
    g_autofree char *path = g_build_filename(folder, format, NULL);
    return name_file_load(path, format, err);
}

static bool sort_variables(struct bequest bequest, struct emu_error *err)
{
    g_autoptr(name_file_t) own = load_rows(bequest.from, VARIABLES_FORMAT, err);
    g_autoptr(name_file_t) earlier = own ? load_rows(bequest.from, PREVIOUS_FORMAT, err) : NULL;
    if (!earlier)
        return false;
    g_autoptr(GString) kept = name_file_begin(VARIABLES_FORMAT);
    g_autoptr(GString) waiting = name_file_begin(PREVIOUS_FORMAT);
    for (unsigned i = 0; i < own->names->len; i++) {
        const char *name = own->names->pdata[i];
        name_file_add(is_fixed(own, name) ? waiting : kept, name,
                      g_hash_table_lookup(own->values, name));
    }
    for (unsigned i = 0; i < earlier->names->len; i++) {
        const char *name = earlier->names->pdata[i];
        if (!g_hash_table_contains(own->values, name))
            name_file_add(waiting, name, g_hash_table_lookup(earlier->values, name));
    }
    return store_rows(kept, bequest.to, VARIABLES_FORMAT, err) &&
           store_rows(waiting, bequest.to, PREVIOUS_FORMAT, err);
}

static int remove_entry(const char *path, const struct stat *info, int type, struct FTW *walk)
{
    (void)info, (void)type, (void)walk;
    return remove(path);
}

static bool fill(struct bequest bequest, struct emu_error *err)
{
    for (size_t i = 0; i < G_N_ELEMENTS(copied_folders); i++) {
        if (!copy_folder(bequest, copied_folders[i], err))
            return false;
    }
    return sort_variables(bequest, err);
}

/* The folder gets its name when it is whole, so of two programs that try at once, one inherits. */
static bool make_folder(const char *from, const char *folder, struct emu_error *err)
{
    g_autofree char *games = g_path_get_dirname(folder);
    g_autofree char *draft = g_build_filename(games, ".draft-XXXXXX", NULL);
    if (!mkdtemp(draft))
        return emu_fail_errno(err, errno, "cannot write in %s", games);
    bool ok = fill((struct bequest){from, draft}, err);
    if (ok && access(folder, F_OK) != 0 && rename(draft, folder) == 0)
        return true;
    if (ok && access(folder, F_OK) != 0)
        ok = emu_fail_errno(err, errno, "cannot make %s", folder);
    nftw(draft, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
    return ok;
}

struct heir {
    const struct game *game;
    const char *folder;
};

static bool inherit_job(void *data, struct emu_error *err)
{
    const struct heir *heir = data;
    g_autofree char *key = game_key_of_last_build(heir->game);
    if (!key)
        return true;
    g_autofree char *games = g_path_get_dirname(heir->folder);
    g_autofree char *from = g_build_filename(games, key, NULL);
    return make_folder(from, heir->folder, err);
}

void inheritance_meet(struct session *session, const struct game *game)
{
    g_clear_pointer(&session->names_warning, g_free);
    g_autofree char *folder = store_path(game, NULL, NULL);
    if (!folder)
        return;
    struct loop *loop = emu_loop(session->emu);
    struct emu_error err;
    task_shield(loop);
    if (access(folder, F_OK) != 0 &&
        !work_run(loop, inherit_job, &(struct heir){game, folder}, &err))
        session->names_warning =
            g_strdup_printf("nothing was taken over from the last build: %s", err.text);
    task_unshield(loop);
    game_key_record(game, strrchr(folder, '/') + 1);
}
