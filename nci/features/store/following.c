#include "features/store/following.h"

#include "base/work.h"

#include <string.h>

#define FORMAT "last-labels"

bool following_is(const char *name, const char *definition)
{
    const char *at = strchr(definition, '@');
    return at && g_strcmp0(at + 1, name) == 0;
}

char *following_retype(const char *definition, const char *other)
{
    const char *place = strchr(other, '@');
    return g_strdup_printf("%.*s@%s", (int)strcspn(definition, "@"), definition,
                           place ? place + 1 : other);
}

char *following_last_meaning(const struct game *game, const char *name)
{
    g_autofree char *path = store_path(game, FORMAT, NULL);
    g_autoptr(name_file_t) file = path ? name_file_load(path, FORMAT, NULL) : NULL;
    return file ? g_strdup(g_hash_table_lookup(file->values, name)) : NULL;
}

struct keeping {
    const char *path;
    const struct name_file *own, *labels;
};

static bool keep_job(void *data, struct emu_error *err)
{
    const struct keeping *keeping = data;
    g_autoptr(name_file_t) kept = name_file_load(keeping->path, FORMAT, err);
    if (!kept)
        return false;
    g_autoptr(GString) text = name_file_begin(FORMAT);
    bool changed = false;
    for (unsigned i = 0; i < keeping->own->names->len; i++) {
        const char *name = keeping->own->names->pdata[i];
        if (!following_is(name, g_hash_table_lookup(keeping->own->values, name)))
            continue;
        const char *meaning = g_hash_table_lookup(keeping->labels->values, name);
        changed |= meaning != NULL;
        if (!meaning)
            meaning = g_hash_table_lookup(kept->values, name);
        if (meaning)
            name_file_add(text, name, meaning);
    }
    return !changed || name_file_store(text, keeping->path, err);
}

bool following_keep(struct loop *loop, const struct game *game, const struct name_file *own,
                    const struct name_file *labels, struct emu_error *err)
{
    g_autofree char *path = store_path(game, FORMAT, err);
    return path && work_run(loop, keep_job, &(struct keeping){path, own, labels}, err);
}
