#include "features/store/types.h"

#include "features/store/stored_labels.h"

#include <string.h>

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
    const struct source *source = data;
    if (g_strcmp0(name, source->name) == 0)
        return g_bytes_ref(source->text);
    return own_text(source, name, err);
}

const struct definition *types_definition_now(struct session *session, const struct game *game,
                                              const char *name, struct emu_error *err)
{
    struct source source = {.session = session, .game = game};
    return definitions_get(session->types->definitions, name, text_of, &source, err);
}

const struct definition *types_definition(struct session *session, const struct game *game,
                                          const char *name, struct emu_error *err)
{
    return types_definition_now(session, game, name, err);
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

static bool check_as(struct session *session, const struct game *game, const char *name,
                     const GString *content, struct emu_error *err)
{
    /* Apart from the session's, which would keep every text that was ever tried. */
    g_autoptr(definitions_t) trial = definitions_new();
    g_autoptr(GBytes) text = g_bytes_new(content->str, content->len);
    struct source source = {session, game, name, text};
    return definitions_get(trial, name, text_of, &source, err) != NULL;
}

static bool check(struct session *session, const struct game *game, const char *name,
                  const GString *content, struct emu_error *err)
{
    return check_as(session, game, name, content, err);
}

const struct text_kind type_texts = {
    .folder = "types",
    .noun = "type",
    .size_limit = (size_t)DEFINITION_SIZE_LIMIT,
    .count_limit = TYPES_LIMIT,
    .check_name = type_check_name,
    .check = check,
};
