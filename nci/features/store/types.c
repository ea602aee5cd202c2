#include "features/store/types.h"

#include "features/store/store.h"
#include "features/store/stored_labels.h"

#include <string.h>

/* A text that comes line by line is parsed again for each, so only this much of it is. */
#define START_LIMIT 8192

/* A text as it was last read, good for as long as its file is unchanged. */
struct known_text {
    struct store_stamp stamp;
    GBytes *bytes;
};

struct types {
    struct definitions *definitions;
    GHashTable *known; /* by name */
};

/* Where the texts of one lookup come from. */
struct source {
    struct session *session;
    const struct game *game;
    const char *name; /* with `text`, one that is about to be written; may be NULL */
    GBytes *text;
    const GPtrArray *labels; /* the label files; NULL until they are needed */
    bool needs_labels;
};

static void known_free(void *known)
{
    g_bytes_unref(((struct known_text *)known)->bytes);
    g_free(known);
}

struct types *types_new(void)
{
    struct types *types = g_new(struct types, 1);
    *types = (struct types){definitions_new(),
                            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, known_free)};
    return types;
}

void types_free(struct types *types)
{
    definitions_free(types->definitions);
    g_hash_table_unref(types->known);
    g_free(types);
}

static GBytes *own_text(const struct source *source, const char *name, struct emu_error *err)
{
    GHashTable *all = source->session->types->known;
    struct store_stamp stamp = texts_stamp(source->game, &type_texts, name);
    struct known_text *known = g_hash_table_lookup(all, name);
    if (known && stamp.inode != 0 && store_stamp_equal(known->stamp, stamp))
        return g_bytes_ref(known->bytes);

    g_hash_table_remove(all, name);
    GString *text = texts_read(source->game, &type_texts, name, err);
    if (!text)
        return NULL;
    known = g_new(struct known_text, 1);
    *known = (struct known_text){stamp, g_string_free_to_bytes(text)};
    g_hash_table_insert(all, g_strdup(name), known);
    return g_bytes_ref(known->bytes);
}

static GBytes *text_of(void *data, const char *name, struct emu_error *err)
{
    err = EMU_ERROR_OR_OWN(err);
    struct source *source = data;
    if (g_strcmp0(name, source->name) == 0)
        return g_bytes_ref(source->text);
    GBytes *text = own_text(source, name, err);
    if (!text && err->code == EMU_NOT_FOUND && type_is_table_file(name)) {
        g_autofree char *dos_name = type_table_name(name, TYPE_DOS_TABLE_SUFFIX);
        text = own_text(source, dos_name, err);
    }
    if (text || err->code != EMU_NOT_FOUND)
        return text;
    source->needs_labels = !source->labels;
    return source->labels ? stored_labels_type(source->labels, name) : NULL;
}

/* A lookup cannot wait, so one that meets a type that is not the user's own is made again once the
 * label files are loaded. */
static const struct definition *look_up(struct definitions *definitions, struct source source,
                                        const char *name, bool may_wait, struct emu_error *err)
{
    const struct definition *found = definitions_get(definitions, name, text_of, &source, err);
    if (found || !source.needs_labels)
        return found;
    g_autoptr(GPtrArray) labels = may_wait
                                      ? stored_labels_load(source.session, source.game, err)
                                      : stored_labels_load_now(source.session, source.game, err);
    source.labels = labels;
    return labels ? definitions_get(definitions, name, text_of, &source, err) : NULL;
}

const struct definition *types_definition_now(struct session *session, const struct game *game,
                                              const char *name, struct emu_error *err)
{
    struct source source = {.session = session, .game = game};
    return look_up(session->types->definitions, source, name, false, err);
}

const struct definition *types_definition(struct session *session, const struct game *game,
                                          const char *name, struct emu_error *err)
{
    struct source source = {.session = session, .game = game};
    return look_up(session->types->definitions, source, name, true, err);
}

bool types_parse(struct session *session, const struct game *game, const char *text,
                 struct type *type, struct emu_error *err)
{
    char name[TYPE_NAME_LIMIT + 1];
    if (!type_parse_named(text, type, name, err))
        return false;
    if (!*name)
        return true;
    const struct definition *definition = types_definition(session, game, name, err);
    return definition && type_complete(type, definition, err);
}

GPtrArray *types_list(struct session *session, const struct game *game, struct emu_error *err)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    if (!texts_list(game, &type_texts, names, err))
        return NULL;
    /* A damaged label file must not hide the user's own. */
    g_autoptr(GPtrArray) labels = stored_labels_load(session, game, NULL);
    if (labels)
        stored_labels_type_names(labels, names);
    g_ptr_array_sort(names, store_by_name);
    for (unsigned i = names->len; i-- > 1;) {
        if (strcmp(names->pdata[i], names->pdata[i - 1]) == 0)
            g_ptr_array_remove_index(names, i);
    }
    return g_steal_pointer(&names);
}

GBytes *types_imported(struct session *session, const struct game *game, const char *name)
{
    if (texts_info(game, &type_texts, name, &(struct text_info){0}, NULL))
        return NULL;
    g_autoptr(GPtrArray) labels = stored_labels_load(session, game, NULL);
    return labels ? stored_labels_type(labels, name) : NULL;
}

GBytes *types_read(struct session *session, const struct game *game, const char *name,
                   struct emu_error *err)
{
    GBytes *imported = types_imported(session, game, name);
    if (imported)
        return imported;
    GString *text = texts_read(game, &type_texts, name, err);
    return text ? g_string_free_to_bytes(text) : NULL;
}

bool types_check_own(struct session *session, const struct game *game, const char *name,
                     struct emu_error *err)
{
    g_autoptr(GBytes) imported = types_imported(session, game, name);
    return !imported || emu_fail(err, EMU_DENIED,
                                 "\"%s\" is from a label file, and goes only with that file", name);
}

static bool check_as(struct session *session, const struct game *game, const char *name,
                     const GString *content, struct emu_error *err)
{
    /* Apart from the session's, which would keep every text that was ever tried. */
    g_autoptr(definitions_t) trial = definitions_new();
    g_autoptr(GBytes) text = g_bytes_new(content->str, content->len);
    struct source source = {.session = session, .game = game, .name = name, .text = text};
    return look_up(trial, source, name, true, err) != NULL;
}

/* sed -i writes a table under a name such as sedAb12Cd, and keeps the old one as font.tbl.bak if
 * asked to. A rename checks it again. */
static bool may_be_table(const char *name)
{
    bool has_more = strstr(name, TYPE_TABLE_SUFFIX ".") || strstr(name, TYPE_DOS_TABLE_SUFFIX ".");
    return g_pattern_match_simple("sed??????", name) || (has_more && !type_is_table_file(name));
}

/* Both spellings name one table, and the usual one is looked up first. */
static bool check_not_hidden(const struct game *game, const char *name, struct emu_error *err)
{
    if (!g_str_has_suffix(name, TYPE_DOS_TABLE_SUFFIX))
        return true;
    g_autofree char *usual = type_table_name(name, TYPE_TABLE_SUFFIX);
    return !texts_info(game, &type_texts, usual, &(struct text_info){0}, NULL) ||
           emu_fail(err, EMU_EXISTS, "this game has that table as \"%s\"; replace or remove it",
                    usual);
}

static bool check(struct session *session, const struct game *game, const char *name,
                  const GString *content, struct emu_error *err)
{
    if (may_be_table(name) && check_as(session, game, TYPE_TABLE_SUFFIX, content, NULL))
        return true;
    return check_not_hidden(game, name, err) && check_as(session, game, name, content, err);
}

bool types_check_start(struct session *session, const struct game *game, const char *name,
                       const GString *start, struct emu_error *err)
{
    if (!check_not_hidden(game, name, err))
        return false;
    bool is_whole_lines =
        g_str_has_suffix(start->str, "\n") && g_utf8_validate_len(start->str, start->len, NULL);
    if (start->len > START_LIMIT || !is_whole_lines || may_be_table(name) ||
        !definition_is_begun(name, start->str))
        return true;
    return check_as(session, game, name, start, err);
}

const struct text_kind type_texts = {
    .folder = "types",
    .noun = "type",
    .size_limit = (size_t)DEFINITION_SIZE_LIMIT,
    .count_limit = TYPES_LIMIT,
    .check_name = type_check_name,
    .check = check,
};
