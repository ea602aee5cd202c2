#include "model/definitions.h"

#include "base/text.h"
#include "model/lines.h"
#include "model/value.h"

#include <string.h>

/* A struct's line, before the definition that it names has been looked up. */
struct field {
    struct member member;
    char *needs; /* NULL for a built-in type */
    unsigned line;
};

/* One text, parsed. */
struct draft {
    char *name;
    GBytes *text;
    unsigned size;   /* as a struct states it; 0 if it does not */
    GArray *fields;  /* NULL unless it is a struct */
    GPtrArray *made; /* its definitions: a struct has one for each meaning of its members' types */
};

struct definitions {
    GHashTable *drafts; /* a set, by name and text */
};

static void word_free(void *word)
{
    g_free(((struct enum_word *)word)->text);
    g_free(word);
}

static void definition_free(void *data)
{
    struct definition *definition = data;
    g_clear_pointer(&definition->members, g_array_unref);
    g_clear_pointer(&definition->by_number, g_hash_table_unref);
    g_clear_pointer(&definition->by_text, g_hash_table_unref);
    g_clear_pointer(&definition->charset, charset_free);
    g_free(definition);
}

static void field_clear(void *data)
{
    struct field *field = data;
    g_free(field->member.name);
    g_free(field->needs);
}

static void draft_free(void *data)
{
    struct draft *draft = data;
    g_ptr_array_unref(draft->made);
    g_clear_pointer(&draft->fields, g_array_unref);
    g_bytes_unref(draft->text);
    g_free(draft->name);
    g_free(draft);
}

typedef struct draft draft_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(draft_t, draft_free)

/* The definition borrows its own name and its members' from the draft. */
static struct definition *add_definition(struct draft *draft)
{
    struct definition *definition = g_new0(struct definition, 1);
    definition->name = draft->name;
    g_ptr_array_add(draft->made, definition);
    return definition;
}

static bool at_line(unsigned line, struct emu_error *err)
{
    err = EMU_ERROR_OR_OWN(err);
    /* Whatever is wrong with it, it is a mistake in a text. */
    enum emu_code code = err->code == EMU_RANGE ? EMU_INVALID : err->code;
    return emu_fail(err, code, "line %u: %s", line, err->text);
}

static bool parse_heading(struct draft *draft, char **words, struct emu_error *err)
{
    unsigned count = g_strv_length(words);
    if (g_ascii_strcasecmp(words[0], "struct") == 0 && count <= 2) {
        int64_t size = 0;
        if (count == 2 &&
            !text_number(words[1], "a struct's size", 1, (int64_t)TYPE_COMPOUND_LIMIT, &size, err))
            return false;
        draft->size = (unsigned)size;
        draft->fields = g_array_new(FALSE, FALSE, sizeof(struct field));
        g_array_set_clear_func(draft->fields, field_clear);
        return true;
    }
    if (g_ascii_strcasecmp(words[0], "enum") != 0 || count != 2)
        return emu_fail(err, EMU_INVALID,
                        "a type starts with \"struct SIZE\" or \"enum TYPE\", as in \"enum u8\"; "
                        "a character table's name ends in " TYPE_TABLE_SUFFIX);

    struct type type;
    if (!type_parse(words[1], &type, NULL) || !type_is_number(&type) || type.kind == TYPE_FLOAT ||
        type.fraction)
        return emu_fail(err, EMU_INVALID,
                        "an enum is stored as a whole number, such as u8 or bits0-3, not as \"%s\"",
                        words[1]);
    struct definition *definition = add_definition(draft);
    definition->type = type;
    definition->type.definition = definition;
    definition->by_number = g_hash_table_new(g_int64_hash, g_int64_equal);
    definition->by_text = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, word_free);
    return true;
}

static bool parse_field(struct draft *draft, char **words, unsigned line, struct emu_error *err)
{
    if (g_strv_length(words) != 3)
        return emu_fail(err, EMU_INVALID, "write an offset, a type and a name, as in 0x2 s16 x");
    if (draft->fields->len == DEFINITION_MEMBERS_LIMIT)
        return emu_fail(err, EMU_TOO_BIG, "a struct has at most %d members",
                        DEFINITION_MEMBERS_LIMIT);
    int64_t offset = 0;
    struct type type;
    char needs[TYPE_NAME_LIMIT + 1];
    if (!text_number(words[0], "an offset", 0, (int64_t)TYPE_COMPOUND_LIMIT - 1, &offset, err) ||
        !type_parse_named(words[1], &type, needs, err) || !type_check_member(words[2], err))
        return false;
    for (unsigned i = 0; i < draft->fields->len; i++) {
        const struct field *other = &g_array_index(draft->fields, struct field, i);
        if (strcmp(other->member.name, words[2]) == 0)
            return emu_fail(err, EMU_INVALID, "line %u has a member \"%s\" already", other->line,
                            words[2]);
    }
    struct field field = {.member = {g_strdup(words[2]), (unsigned)offset, type},
                          .needs = *needs ? g_strdup(needs) : NULL,
                          .line = line};
    g_array_append_val(draft->fields, field);
    return true;
}

bool definition_check_word(const char *word, struct emu_error *err)
{
    if (!value_check_name(word, err))
        return false;
    return !strstr(word, "..") ||
           emu_fail(err, EMU_INVALID, "\"%s\" would be taken for a range", word);
}

static bool parse_word(struct definition *definition, char **words, struct emu_error *err)
{
    if (g_strv_length(words) != 2)
        return emu_fail(err, EMU_INVALID, "write a number and one word, as in 1 slime");
    if (g_hash_table_size(definition->by_text) == DEFINITION_WORDS_LIMIT)
        return emu_fail(err, EMU_TOO_BIG, "an enum has at most %d words", DEFINITION_WORDS_LIMIT);
    struct type stored = definition->type;
    stored.definition = NULL;
    double number = 0;
    if (!type_parse_number(&stored, words[0], &number, err) ||
        !definition_check_word(words[1], err))
        return false;
    if (g_hash_table_contains(definition->by_text, words[1]))
        return emu_fail(err, EMU_INVALID, "\"%s\" has a number already", words[1]);

    struct enum_word *word = g_new(struct enum_word, 1);
    *word = (struct enum_word){(int64_t)number, g_strdup(words[1])};
    g_hash_table_insert(definition->by_text, word->text, word);
    if (!g_hash_table_contains(definition->by_number, &word->number))
        g_hash_table_insert(definition->by_number, &word->number, word);
    return true;
}

/* A comment starts with a word that starts with # or //. */
static char **words_of(const char *line)
{
    g_auto(GStrv) parts = g_strsplit(line, "\xc2\xa0", -1); /* the no-break space of web pages */
    g_autofree char *plain = g_strjoinv(" ", parts);
    char **words = text_words(plain, " \t");
    bool in_comment = false;
    for (char **word = words; *word; word++) {
        in_comment |= **word == '#' || g_str_has_prefix(*word, "//");
        if (in_comment)
            g_clear_pointer(word, g_free);
    }
    return words;
}

static bool parse_line(struct draft *draft, char **words, unsigned line, struct emu_error *err)
{
    if (draft->fields)
        return parse_field(draft, words, line, err);
    if (draft->made->len > 0)
        return parse_word(draft->made->pdata[0], words, err);
    return parse_heading(draft, words, err);
}

static bool parse_type(struct draft *draft, const char *text, struct emu_error *err)
{
    for (unsigned number = 1; *text; number++) {
        g_autofree char *line = lines_take(&text);
        g_auto(GStrv) words = words_of(line);
        if (*words && !parse_line(draft, words, number, err))
            return at_line(number, err);
    }
    if (draft->fields && draft->fields->len == 0)
        return emu_fail(err, EMU_INVALID, "line 2: a struct needs a member, such as 0x0 u8 hp");
    return draft->fields || draft->made->len > 0 ||
           emu_fail(err, EMU_INVALID,
                    "line 1: a type starts with \"struct SIZE\" or \"enum TYPE\"");
}

static bool parse_table(struct draft *draft, const char *text, struct emu_error *err)
{
    struct charset *charset = charset_parse(text, err);
    if (charset)
        add_definition(draft)->charset = charset;
    return charset != NULL;
}

static struct draft *draft_parse(const char *name, GBytes *bytes, struct emu_error *err)
{
    g_autoptr(draft_t) draft = g_new0(struct draft, 1);
    draft->name = g_strdup(name);
    draft->text = g_bytes_ref(bytes);
    draft->made = g_ptr_array_new_with_free_func(definition_free);
    if (g_bytes_get_size(bytes) > (size_t)DEFINITION_SIZE_LIMIT) {
        emu_fail(err, EMU_TOO_BIG, "a type has at most %d bytes of text", DEFINITION_SIZE_LIMIT);
        return NULL;
    }
    size_t size = 0;
    const char *data = g_bytes_get_data(bytes, &size);
    g_autofree char *text = text_decode(data ? data : "", size, err);
    bool is_table = type_is_table_file(name);
    if (!text || !(is_table ? parse_table : parse_type)(draft, text, err))
        return NULL;
    return g_steal_pointer(&draft);
}

static bool check_fits(const struct draft *draft, const struct member *member,
                       struct emu_error *err)
{
    unsigned room = draft->size ? draft->size : TYPE_COMPOUND_LIMIT;
    return member->offset + member->type.size <= room ||
           emu_fail(err, EMU_INVALID, "%s ends at %u, past the struct's size of %u", member->name,
                    member->offset + member->type.size, room);
}

bool definition_check(const char *name, const char *text, struct emu_error *err)
{
    g_autoptr(GBytes) bytes = g_bytes_new_static(text, strlen(text));
    g_autoptr(draft_t) draft = type_check_name(name, err) ? draft_parse(name, bytes, err) : NULL;
    for (unsigned i = 0; draft && draft->fields && i < draft->fields->len; i++) {
        const struct field *field = &g_array_index(draft->fields, struct field, i);
        if (!check_fits(draft, &field->member, err))
            return at_line(field->line, err);
    }
    return draft != NULL;
}

bool definition_is_begun(const char *name, const char *text)
{
    bool is_table = type_is_table_file(name);
    unsigned count = 0;
    for (text += text_mark_length(text); *text && count < 2;) {
        g_autofree char *line = lines_take(&text);
        g_auto(GStrv) words = words_of(line);
        if (is_table && !charset_skips(line))
            return true;
        count += !is_table && *words;
    }
    return count == 2;
}

static unsigned hash_draft(const void *data)
{
    const struct draft *draft = data;
    return g_str_hash(draft->name) + (unsigned)g_bytes_get_size(draft->text);
}

static int is_same_draft(const void *one, const void *other)
{
    const struct draft *a = one;
    const struct draft *b = other;
    return strcmp(a->name, b->name) == 0 && (a->text == b->text || g_bytes_equal(a->text, b->text));
}

struct definitions *definitions_new(void)
{
    struct definitions *definitions = g_new(struct definitions, 1);
    definitions->drafts = g_hash_table_new_full(hash_draft, is_same_draft, draft_free, NULL);
    return definitions;
}

void definitions_free(struct definitions *definitions)
{
    g_hash_table_unref(definitions->drafts);
    g_free(definitions);
}

/* One use of definitions_get. */
struct lookup {
    struct definitions *definitions;
    definition_source_fn *source;
    void *data;
    GHashTable *seen; /* by name; NULL for a struct whose members are being looked up */
    unsigned depth;
};

static struct draft *draft_of(struct lookup *lookup, const char *name, struct emu_error *err)
{
    err = EMU_ERROR_OR_OWN(err);
    g_autoptr(GBytes) text = lookup->source(lookup->data, name, err);
    if (!text && err->code == EMU_NOT_FOUND && g_str_has_suffix(name, TYPE_TABLE_SUFFIX))
        emu_fail(err, EMU_INVALID, "this game has no character table \"%s\" in types/", name);
    else if (!text && err->code == EMU_NOT_FOUND)
        type_refuse(name, err);
    if (!text)
        return NULL;

    GHashTable *drafts = lookup->definitions->drafts;
    struct draft *draft =
        g_hash_table_lookup(drafts, &(struct draft){.name = (char *)name, .text = text});
    if (draft)
        return draft;
    draft = draft_parse(name, text, err);
    if (draft)
        g_hash_table_add(drafts, draft);
    else
        emu_fail(err, err->code, "%s, %s", name, err->text);
    return draft;
}

static bool has_same_types(const GArray *members, const GArray *others)
{
    for (unsigned i = 0; i < members->len; i++) {
        if (g_array_index(members, struct member, i).type.definition !=
            g_array_index(others, struct member, i).type.definition)
            return false;
    }
    return true;
}

static unsigned depth_of(const struct type *type)
{
    return type->definition ? type->definition->depth : 0;
}

static const struct definition *struct_of(struct draft *draft, GArray *members)
{
    for (unsigned i = 0; i < draft->made->len; i++) {
        const struct definition *known = draft->made->pdata[i];
        if (has_same_types(known->members, members))
            return known;
    }
    struct definition *made = add_definition(draft);
    made->members = g_array_ref(members);
    made->type = (struct type){.kind = TYPE_STRUCT, .size = draft->size, .definition = made};
    for (unsigned i = 0; i < members->len; i++) {
        const struct member *member = &g_array_index(members, struct member, i);
        made->type.size = MAX(made->type.size, member->offset + member->type.size);
        made->weight = MIN(made->weight + type_weight(&member->type), UINT32_MAX);
        made->columns = MIN(made->columns + type_columns(&member->type), UINT32_MAX);
        made->depth = MAX(made->depth, depth_of(&member->type) + 1);
    }
    return made;
}

static bool refuse_depth(struct emu_error *err)
{
    return emu_fail(err, EMU_TOO_BIG, "structs nest at most %d deep", DEFINITION_DEPTH_LIMIT);
}

/* NOLINTBEGIN(misc-no-recursion): to DEFINITION_DEPTH_LIMIT */
static const struct definition *get(struct lookup *lookup, const char *name, struct emu_error *err);

static bool complete(struct lookup *lookup, const char *needs, struct type *type,
                     struct emu_error *err)
{
    if (lookup->depth > DEFINITION_DEPTH_LIMIT)
        return refuse_depth(err);
    const struct definition *definition = get(lookup, needs, err);
    if (!definition || !type_complete(type, definition, err))
        return false;
    return definition->depth < DEFINITION_DEPTH_LIMIT || refuse_depth(err);
}

static const struct definition *link_struct(struct lookup *lookup, struct draft *draft,
                                            struct emu_error *err)
{
    err = EMU_ERROR_OR_OWN(err);
    g_autoptr(GArray) members =
        g_array_sized_new(FALSE, FALSE, sizeof(struct member), draft->fields->len);
    for (unsigned i = 0; i < draft->fields->len; i++) {
        const struct field *field = &g_array_index(draft->fields, struct field, i);
        struct member member = field->member;
        if ((field->needs && !complete(lookup, field->needs, &member.type, err)) ||
            !check_fits(draft, &member, err)) {
            emu_fail(err, err->code, "%s, line %u: %s", draft->name, field->line, err->text);
            return NULL;
        }
        g_array_append_val(members, member);
    }
    return struct_of(draft, members);
}

static const struct definition *get(struct lookup *lookup, const char *name, struct emu_error *err)
{
    void *seen = NULL;
    if (g_hash_table_lookup_extended(lookup->seen, name, NULL, &seen)) {
        if (!seen)
            emu_fail(err, EMU_INVALID, "%s would hold itself; give a pointer a type such as x16",
                     name);
        return seen;
    }
    struct draft *draft = draft_of(lookup, name, err);
    if (!draft)
        return NULL;
    g_hash_table_insert(lookup->seen, draft->name, NULL);
    lookup->depth++;
    const struct definition *definition =
        draft->fields ? link_struct(lookup, draft, err) : draft->made->pdata[0];
    lookup->depth--;
    g_hash_table_insert(lookup->seen, draft->name, (void *)definition);
    return definition;
}
/* NOLINTEND(misc-no-recursion) */

const struct definition *definitions_get(struct definitions *definitions, const char *name,
                                         definition_source_fn *source, void *data,
                                         struct emu_error *err)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    return get(&(struct lookup){definitions, source, data, .seen = seen}, name, err);
}
