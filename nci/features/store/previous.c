#include "features/store/previous.h"

#include "base/work.h"

struct name_file *previous_load(struct session *session, const struct game *game,
                                struct emu_error *err)
{
    g_autofree char *path = store_path(game, PREVIOUS_FORMAT, err);
    if (!path)
        return NULL;
    if (!session->previous || !name_file_is_current(session->previous, path)) {
        g_clear_pointer(&session->previous, name_file_unref);
        session->previous = name_file_load(path, PREVIOUS_FORMAT, err);
    }
    return session->previous ? name_file_ref(session->previous) : NULL;
}

char *previous_get(struct session *session, const struct game *game, const char *name,
                   struct emu_error *err)
{
    g_autoptr(name_file_t) file = previous_load(session, game, err);
    if (!file)
        return NULL;
    const char *value = g_hash_table_lookup(file->values, name);
    if (!value)
        emu_fail(err, EMU_NOT_FOUND, "no variable \"%s\" waits from an earlier build", name);
    return g_strdup(value);
}

struct dropping {
    const char *path, *name;
};

static bool drop_job(void *data, struct emu_error *err)
{
    const struct dropping *dropping = data;
    g_autoptr(name_file_t) file = name_file_load(dropping->path, PREVIOUS_FORMAT, err);
    if (!file)
        return false;
    if (!g_hash_table_contains(file->values, dropping->name))
        return true;
    g_autoptr(GString) text = name_file_begin(PREVIOUS_FORMAT);
    for (unsigned i = 0; i < file->names->len; i++) {
        const char *name = file->names->pdata[i];
        if (!g_str_equal(name, dropping->name))
            name_file_add(text, name, g_hash_table_lookup(file->values, name));
    }
    return name_file_store(text, dropping->path, err);
}

bool previous_drop(struct session *session, const struct game *game, const char *name,
                   struct emu_error *err)
{
    g_autofree char *path = store_path(game, PREVIOUS_FORMAT, err);
    bool ok =
        path && work_run(emu_loop(session->emu), drop_job, &(struct dropping){path, name}, err);
    g_clear_pointer(&session->previous, name_file_unref);
    return ok;
}

bool previous_remove(struct session *session, const char *name, struct emu_error *err)
{
    g_autoptr(game_t) game = session_game(session, err);
    g_autofree char *value = game ? previous_get(session, game, name, err) : NULL;
    int lock = value ? store_lock(session, game, err) : -1;
    if (lock < 0)
        return false;
    bool ok = previous_drop(session, game, name, err);
    store_unlock(session, lock);
    return ok;
}
