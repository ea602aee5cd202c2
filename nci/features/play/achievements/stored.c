#include "features/play/achievements/stored.h"

#include "base/work.h"
#include "model/achievements/set_file.h"
#include "model/achievements/syntax.h"
#include "model/value.h"

#include <inttypes.h>
#include <string.h>

#define SET_NAME_LIMIT 200

struct file {
    const struct text_kind *kind;
    char *name;
    struct store_stamp stamp;
    cJSON *set; /* as set_file_parse gives it, also for one trigger */
};

struct stored_rules {
    GPtrArray *files;
};

static bool check_trigger_name(const char *name, struct emu_error *err)
{
    if (g_strv_contains((const char *[]){"sets", "events", "presence", NULL}, name))
        return emu_fail(err, EMU_INVALID, "an achievement cannot be called \"%s\"", name);
    return value_check_name(name, err);
}

static bool check_set_name(const char *name, struct emu_error *err)
{
    bool ok = *name && *name != '.' && strlen(name) <= SET_NAME_LIMIT &&
              g_utf8_validate(name, -1, NULL) && strcmp(name, "report") != 0;
    for (const char *c = name; ok && *c; c++)
        ok = !g_ascii_iscntrl(*c) && *c != '/';
    return ok || emu_fail(err, EMU_INVALID,
                          "a set's name is a file name of up to %d bytes of UTF-8 that does not "
                          "start with a dot, and is not \"report\"",
                          SET_NAME_LIMIT);
}

struct parsing {
    const GString *content;
    cJSON *set;
};

static bool parse_job(void *data, struct emu_error *err)
{
    struct parsing *parsing = data;
    parsing->set = set_file_parse(parsing->content->str, parsing->content->len, err);
    return parsing->set != NULL;
}

static cJSON *parse_set(const struct game *game, const GString *content, struct emu_error *err)
{
    struct parsing parsing = {.content = content};
    work_run(emu_loop(game->emu), parse_job, &parsing, err);
    return parsing.set;
}

static bool check_set(struct session *session, const struct game *game, const char *name,
                      const GString *content, struct emu_error *err)
{
    (void)session;
    (void)name;
    g_autoptr(cJSON) set = parse_set(game, content, err);
    return set != NULL;
}

const struct text_kind trigger_texts = {
    .folder = "achievements",
    .noun = "achievement",
    .size_limit = RULE_TEXT_LIMIT + 1,
    .count_limit = TRIGGERS_LIMIT,
    .check_name = check_trigger_name,
};

const struct text_kind set_texts = {
    .folder = "sets",
    .noun = "set",
    .size_limit = (size_t)SET_FILE_LIMIT,
    .count_limit = SETS_LIMIT,
    .check_name = check_set_name,
    .check = check_set,
};

static void file_clear(void *data)
{
    struct file *file = data;
    g_free(file->name);
    cJSON_Delete(file->set);
}

static void file_unref(void *file)
{
    g_rc_box_release_full(file, file_clear);
}

struct stored_rules *stored_rules_new(void)
{
    struct stored_rules *stored = g_new(struct stored_rules, 1);
    stored->files = g_ptr_array_new_with_free_func(file_unref);
    return stored;
}

void stored_rules_free(struct stored_rules *stored)
{
    g_ptr_array_unref(stored->files);
    g_free(stored);
}

/* What was stored by a build with a newer librcheevos may be refused by this one. */
static cJSON *refused(const struct emu_error *cause)
{
    cJSON *set = cJSON_CreateObject();
    cJSON_AddItemToArray(cJSON_AddArrayToObject(set, "faults"), cJSON_CreateString(cause->text));
    return set;
}

static cJSON *parse_trigger(const char *name, GString *content, struct emu_error *err)
{
    if (!rule_check(RULE_ACHIEVEMENT, g_strstrip(content->str), err))
        return NULL;
    cJSON *set = cJSON_CreateObject();
    cJSON *rule = json_append_object(cJSON_AddArrayToObject(set, "rules"));
    cJSON_AddStringToObject(rule, "kind", rule_kind_word(RULE_ACHIEVEMENT));
    cJSON_AddStringToObject(rule, "name", name);
    cJSON_AddStringToObject(rule, "text", content->str);
    return set;
}

static struct file *read_file(const struct game *game, struct file wanted, struct emu_error *err)
{
    struct emu_error failure;
    g_autoptr(GString) content = texts_read(game, wanted.kind, wanted.name, err);
    if (!content)
        return NULL;
    wanted.set = wanted.kind == &set_texts ? parse_set(game, content, &failure)
                                           : parse_trigger(wanted.name, content, &failure);
    if (!wanted.set && failure.code == EMU_INTERRUPTED) {
        emu_fail(err, failure.code, "%s", failure.text);
        return NULL;
    }
    if (!wanted.set)
        wanted.set = refused(&failure);
    wanted.name = g_strdup(wanted.name);
    return g_rc_box_dup(sizeof wanted, &wanted);
}

static struct file *file_as_before(const struct stored_rules *stored, const struct file *wanted)
{
    for (unsigned i = 0; i < stored->files->len; i++) {
        struct file *file = stored->files->pdata[i];
        if (store_stamp_equal(file->stamp, wanted->stamp) && file->kind == wanted->kind &&
            strcmp(file->name, wanted->name) == 0)
            return g_rc_box_acquire(file);
    }
    return NULL;
}

static bool load_folder(const struct stored_rules *stored, const struct game *game,
                        const struct text_kind *kind, GPtrArray *files, struct emu_error *err)
{
    err = EMU_ERROR_OR_OWN(err);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    if (!texts_list(game, kind, names, err))
        return false;
    for (unsigned i = 0; i < names->len; i++) {
        struct file wanted = {kind, names->pdata[i], texts_stamp(game, kind, names->pdata[i]),
                              NULL};
        struct file *file = file_as_before(stored, &wanted);
        if (!file)
            file = read_file(game, wanted, err);
        if (file)
            g_ptr_array_add(files, file);
        else if (err->code != EMU_NOT_FOUND)
            return false;
    }
    return true;
}

bool stored_rules_load(struct stored_rules *stored, const struct game *game, bool *changed,
                       struct emu_error *err)
{
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(file_unref);
    if (!load_folder(stored, game, &trigger_texts, files, err) ||
        !load_folder(stored, game, &set_texts, files, err))
        return false;
    *changed = files->len != stored->files->len;
    for (unsigned i = 0; !*changed && i < files->len; i++)
        *changed = files->pdata[i] != stored->files->pdata[i];
    g_ptr_array_unref(stored->files);
    stored->files = g_steal_pointer(&files);
    return true;
}

/* Old files give all their entries the number 0, so a key counts the repeats. */
static char *key_of(const struct file *file, const cJSON *rule, GHashTable *seen)
{
    if (file->kind == &trigger_texts)
        return g_strdup(file->name);
    char *key =
        g_strdup_printf("%s/%s/%s", file->name, json_string(rule, "kind"), json_string(rule, "id"));
    unsigned repeats = GPOINTER_TO_UINT(g_hash_table_lookup(seen, key));
    char *unique = g_strdup_printf("%s/%u", key, repeats);
    g_hash_table_insert(seen, key, GUINT_TO_POINTER(repeats + 1));
    return unique;
}

void stored_rules_list(const struct stored_rules *stored, cJSON *array)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (unsigned i = 0; i < stored->files->len; i++) {
        const struct file *file = stored->files->pdata[i];
        const cJSON *rules = json_get(file->set, "rules");
        g_autofree char *stamp =
            g_strdup_printf("%" PRIx64 " %" PRIx64, file->stamp.inode, file->stamp.changed);
        for (const cJSON *rule = rules ? rules->child : NULL; rule; rule = rule->next) {
            g_autofree char *key = key_of(file, rule, seen);
            cJSON *copy = cJSON_Duplicate(rule, true);
            cJSON_AddStringToObject(copy, "key", key);
            cJSON_AddStringToObject(copy, "stamp", stamp);
            if (file->kind == &set_texts)
                cJSON_AddStringToObject(copy, "set", file->name);
            cJSON_AddItemToArray(array, copy);
        }
    }
}

void stored_rules_faults(const struct stored_rules *stored, cJSON *object)
{
    for (unsigned i = 0; i < stored->files->len; i++) {
        const struct file *file = stored->files->pdata[i];
        const cJSON *faults = json_get(file->set, "faults");
        if (faults && faults->child)
            cJSON_AddItemToObject(object, file->name, cJSON_Duplicate(faults, true));
    }
}
