#include "features/labels/import.h"

#include "base/text.h"
#include "base/work.h"
#include "features/labels/bind.h"
#include "features/labels/formats/naming.h"
#include "features/labels/formats/parse.h"
#include "features/store/following.h"
#include "features/store/stored_labels.h"
#include "features/store/types.h"
#include "features/store/variables.h"

#include <string.h>

#define LISTED 1000 /* names under one heading of a report */
#define RENAMED "taken under a numbered name, since its own stands for other bytes"

/* The labels that one remark of the report is about. */
struct heading {
    const char *text;
    bool omitted;
    unsigned count;
    GString *list;
};

struct intake {
    const struct memory_map *map;
    const struct label_file *file;
    const GPtrArray *values;
    const GPtrArray *others; /* the tables of the game's other names, the user's first */
    GHashTable *taken;       /* our names, and their values */
    GHashTable *numbers;     /* the last one given to each name */
    GHashTable *doubles;     /* "NAME VALUE" of those given a number */
    GString *rows;
    GArray *headings;
};

static void heading_clear(void *data)
{
    g_string_free(((struct heading *)data)->list, TRUE);
}

static GHashTable *names_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

static struct intake intake_begin(const struct memory_map *map, const struct label_file *file,
                                  const GPtrArray *values, const GPtrArray *others)
{
    GArray *headings = g_array_new(FALSE, FALSE, sizeof(struct heading));
    g_array_set_clear_func(headings, heading_clear);
    return (struct intake){.map = map,
                           .file = file,
                           .values = values,
                           .others = others,
                           .taken = names_new(),
                           .numbers = names_new(),
                           .doubles = names_new(),
                           .rows = stored_labels_begin(),
                           .headings = headings};
}

static void intake_clear(struct intake *intake)
{
    g_hash_table_unref(intake->taken);
    g_hash_table_unref(intake->numbers);
    g_hash_table_unref(intake->doubles);
    g_string_free(intake->rows, TRUE);
    g_array_unref(intake->headings);
}

static void note(struct intake *intake, const char *text, const struct label *label,
                 const char *name)
{
    GArray *headings = intake->headings;
    unsigned at = 0;
    while (at < headings->len &&
           strcmp(g_array_index(headings, struct heading, at).text, text) != 0)
        at++;
    if (at == headings->len) {
        struct heading added = {text, label->omission != NULL, 0, g_string_new(NULL)};
        g_array_append_val(headings, added);
    }
    struct heading *heading = &g_array_index(headings, struct heading, at);
    if (heading->count++ < LISTED)
        g_string_append_printf(heading->list, "    %s %u: %s\n", intake->file->counted, label->line,
                               name);
}

static const char *meaning(const struct intake *intake, const char *name)
{
    const char *value = g_hash_table_lookup(intake->taken, name);
    for (unsigned i = 0; !value && i < intake->others->len; i++) {
        value =
            g_hash_table_lookup(((const struct name_file *)intake->others->pdata[i])->values, name);
        if (value && following_is(name, value))
            value = NULL;
    }
    return value;
}

/* Fails if the name stands for something else. */
static bool claim(struct intake *intake, const char *name, const char *value)
{
    const char *known = meaning(intake, name);
    if (known && !labels_same_bytes(intake->map, known, value))
        return false;
    if (g_hash_table_insert(intake->taken, g_strdup(name), (void *)value))
        name_file_add(intake->rows, name, value);
    return true;
}

static void claim_numbered(struct intake *intake, const struct label *label, const char *value)
{
    g_autofree char *name = label_name(label);
    if (!g_hash_table_add(intake->doubles, g_strconcat(name, " ", value, NULL)))
        return;
    unsigned number = MAX(1, GPOINTER_TO_UINT(g_hash_table_lookup(intake->numbers, name)));
    g_autoptr(GString) numbered = g_string_new(NULL);
    do
        g_string_printf(numbered, "%s_%u", name, ++number);
    while (!claim(intake, numbered->str, value));
    g_hash_table_insert(intake->numbers, g_steal_pointer(&name), GUINT_TO_POINTER(number));
    note(intake, RENAMED, label, numbered->str);
}

/* Numbers are given last, so that they never displace a name that the file itself has. */
static void take_names(struct intake *intake)
{
    const struct label *labels = (const struct label *)(void *)intake->file->labels->data;
    g_autoptr(GArray) clashes = g_array_new(FALSE, FALSE, sizeof(unsigned));
    for (unsigned i = 0; i < intake->values->len; i++) {
        g_autofree char *name = label_name(&labels[i]);
        if (labels[i].omission)
            note(intake, labels[i].omission, &labels[i], labels[i].is_odd ? labels[i].name : name);
        else if (!claim(intake, name, intake->values->pdata[i]))
            g_array_append_val(clashes, i);
    }
    for (unsigned i = 0; i < clashes->len; i++) {
        unsigned at = g_array_index(clashes, unsigned, i);
        claim_numbered(intake, &labels[at], intake->values->pdata[at]);
    }
}

static void describe(const struct intake *intake, const char *name, bool listing, GString *out)
{
    const struct heading *headings = (const struct heading *)(void *)intake->headings->data;
    unsigned taken = g_hash_table_size(intake->taken);
    unsigned omitted = 0;
    for (unsigned i = 0; i < intake->headings->len; i++)
        omitted += headings[i].omitted ? headings[i].count : 0;

    g_autofree char *shown = text_printable(name);
    g_string_append_printf(out, "%s (%s): %u taken, %u left out", shown, intake->file->format,
                           taken, omitted);
    if (taken + omitted < intake->values->len)
        g_string_append_printf(out, ", %u repeated", intake->values->len - taken - omitted);
    g_string_append_c(out, '\n');
    for (unsigned i = 0; i < intake->headings->len; i++) {
        const struct heading *heading = &headings[i];
        g_string_append_printf(out, "  %u %s%s\n%s", heading->count,
                               heading->omitted ? "left out: " : "", heading->text,
                               listing ? heading->list->str : "");
        if (listing && heading->count > LISTED)
            g_string_append_printf(out, "    and %u more\n", heading->count - LISTED);
    }
}

/* What the worker needs for an import, and makes of it. */
struct import {
    const char *name, *path;
    struct label_context context;
    const struct memory_map *map;
    const GString *source;
    struct label_file *file;
    const GPtrArray *values;
    GPtrArray *others;   /* as in struct intake */
    size_t other_labels; /* how many of their names are from label files */
    GString *summary;
};

static bool parse_job(void *data, struct emu_error *err)
{
    struct import *import = data;
    import->file =
        label_file_parse(import->source->str, import->source->len, &import->context, err);
    return import->file != NULL;
}

static bool store_names(const struct import *import, struct intake *intake, struct emu_error *err)
{
    take_names(intake);
    for (unsigned i = 0; i < import->file->types->len; i++) {
        const struct label_type *type = &g_array_index(import->file->types, struct label_type, i);
        stored_labels_add_type(intake->rows, type->name, type->definition);
    }
    if (import->other_labels + g_hash_table_size(intake->taken) > LABELS_LIMIT)
        return emu_fail(err, EMU_TOO_BIG, "a game's label files give at most %d names in all",
                        LABELS_LIMIT);
    g_autoptr(GString) report = g_string_new(NULL);
    describe(intake, import->name, true, report);
    if (import->summary)
        describe(intake, import->name, false, import->summary);
    return stored_labels_store(import->path, intake->rows, report->str, import->source, err);
}

static bool store_job(void *data, struct emu_error *err)
{
    const struct import *import = data;
    struct intake intake = intake_begin(import->map, import->file, import->values, import->others);
    bool ok = store_names(import, &intake, err);
    intake_clear(&intake);
    return ok;
}

static bool store(struct session *session, const struct game *game, struct import import,
                  struct emu_error *err)
{
    g_autofree char *path = stored_labels_path(game, import.name, err);
    g_autoptr(name_file_t) own = path ? variables_own(session, game, err) : NULL;
    g_autoptr(GPtrArray) all = own ? stored_labels_load(session, game, err) : NULL;
    if (!all)
        return false;
    g_autoptr(GPtrArray) others = g_ptr_array_new();
    g_ptr_array_add(others, own);
    for (unsigned i = 0; i < all->len; i++) {
        const struct stored_label_file *stored = all->pdata[i];
        if (strcmp(stored->name, import.name) != 0) {
            g_ptr_array_add(others, stored->file);
            import.other_labels += stored->file->names->len;
        }
    }
    if (others->len > STORED_LABELS_LIMIT)
        return emu_fail(err, EMU_TOO_BIG, "a game has at most %d label files; remove one",
                        STORED_LABELS_LIMIT);
    import.path = path;
    import.others = others;
    return work_run(emu_loop(session->emu), store_job, &import, err);
}

/* Those that a file called `name` would not replace. */
WAITS static GHashTable *other_types(struct session *session, const struct game *game,
                                     const char *name, struct emu_error *err)
{
    g_autoptr(GPtrArray) all = stored_labels_load(session, game, err);
    g_autoptr(GPtrArray) own = g_ptr_array_new_with_free_func(g_free);
    if (!all || !texts_list(game, &type_texts, own, err))
        return NULL;
    GHashTable *types = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (unsigned i = 0; i < all->len; i++) {
        const struct stored_label_file *stored = all->pdata[i];
        if (strcmp(stored->name, name) != 0)
            stored_labels_collect_types(stored, types);
    }
    /* The user's own may change at any time, so they equal no other. */
    for (unsigned i = 0; i < own->len; i++)
        g_hash_table_insert(types, g_strdup(own->pdata[i]), g_strdup(""));
    return types;
}

bool labels_import(struct session *session, const char *name, const GString *source,
                   GString *summary, struct emu_error *err)
{
    g_autoptr(game_t) game =
        stored_labels_check_name(name, err) ? session_game(session, err) : NULL;
    g_autoptr(GHashTable) types = game ? other_types(session, game, name, err) : NULL;
    if (!types)
        return false;
    struct import import = {.name = name,
                            .context = {game->map->console ? game->map->console->id : "", types},
                            .map = game->map,
                            .source = source,
                            .summary = summary};
    if (!work_run(emu_loop(session->emu), parse_job, &import, err))
        return false;
    g_autoptr(label_file_t) file = import.file;
    g_autoptr(GPtrArray) values = labels_bind(game, file, err);
    int lock = values ? store_lock(session, game, err) : -1;
    if (lock < 0)
        return false;
    import.values = values;
    bool ok = store(session, game, import, err);
    store_unlock(session, lock);
    return ok;
}
