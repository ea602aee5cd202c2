#include "model/resolve.h"

#include "base/text.h"

#include <string.h>

struct resolving {
    const struct names *names;
    const char *text;
    unsigned depth;
};

/* A name may hold dots, so the longest start of `reference` that is a variable is the one meant.
 * Returns its text, and sets `*path` to the members and indexes that follow. */
static char *find_variable(struct resolving resolving, const char *reference, const char **path,
                           struct emu_error *err)
{
    const struct names *names = resolving.names;
    g_autofree char *name = g_strndup(reference, strcspn(reference, "["));
    for (bool whole = true;; whole = false) {
        if (resolving.depth == VARIABLES_NESTING_LIMIT || g_strcmp0(name, names->avoid) == 0) {
            emu_fail(err, EMU_INVALID,
                     "\"%s\" leads back to itself, or through more than %d variables",
                     resolving.text, VARIABLES_NESTING_LIMIT);
            return NULL;
        }
        struct emu_error failure;
        char *text = names->variable(names->data, name, &failure);
        *path = reference + strlen(name);
        if (text)
            return text;
        if (whole || failure.code != EMU_NOT_FOUND)
            emu_fail(err, failure.code, "%s", failure.text);
        char *dot = strrchr(name, '.');
        if (!dot || failure.code != EMU_NOT_FOUND)
            return NULL;
        *dot = '\0';
    }
}

/* `so_far` is what has been taken of the reference, for messages. */
static bool take_member(struct value *value, const char *so_far, const char *name,
                        struct emu_error *err)
{
    if (value->type.kind != TYPE_STRUCT) {
        g_autofree char *type = type_name(&value->type);
        return emu_fail(err, EMU_NOT_FOUND,
                        "this game has no variable \"%s.%s\", and %s is no struct but %s", so_far,
                        name, so_far, type);
    }
    struct member member;
    if (!type_find_member(&value->type, name, &member, err))
        return false;
    value->type = member.type;
    value->place.offsets[value->place.depth] += member.offset;
    return true;
}

static bool add_index(struct value *value, const struct value *index, const char *text,
                      struct emu_error *err)
{
    const struct type *type = &index->type;
    if (!type_is_number(type) || type->kind == TYPE_FLOAT || type->fraction)
        return emu_fail(err, EMU_INVALID, "an index is a whole number, and %s is none", text);
    if (value->index_count + 1 + index->index_count > VALUE_INDEX_LIMIT)
        return emu_fail(err, EMU_INVALID, "a value takes at most %d of its indexes from memory",
                        VALUE_INDEX_LIMIT);
    value->indexes[value->index_count++] = (struct value_index){
        .level = value->place.depth,
        .stride = type_element(&value->type).size,
        .count = value->type.counts[0],
        .nested = index->index_count,
        .type = index->type,
        .place = index->place,
    };
    for (unsigned i = 0; i < index->index_count; i++)
        value->indexes[value->index_count++] = index->indexes[i];
    return true;
}

/* NOLINTBEGIN(misc-no-recursion): to VARIABLES_NESTING_LIMIT */
static bool resolve(struct resolving resolving, struct value *value, bool needs_type,
                    struct emu_error *err);

static bool take_index(struct resolving resolving, struct value *value, const char *so_far,
                       const char *text, struct emu_error *err)
{
    if (value->type.kind != TYPE_ARRAY) {
        g_autofree char *type = type_name(&value->type);
        return emu_fail(err, EMU_INVALID, "%s is no array but %s", so_far, type);
    }
    struct type element = type_element(&value->type);
    int64_t number = 0;
    if (text_number(text, "", INT64_MIN, INT64_MAX, &number, NULL)) {
        if (number < 0 || number >= value->type.counts[0])
            return emu_fail(err, EMU_RANGE, "an index of %s must be from 0 to %u, not %s", so_far,
                            value->type.counts[0] - 1, text);
        value->place.offsets[value->place.depth] += number * element.size;
    } else {
        struct value index;
        if (!value_parse(text, &index, err) || !resolve(resolving, &index, true, err) ||
            !add_index(value, &index, text, err))
            return false;
    }
    value->type = element;
    return true;
}

static bool follow_path(struct resolving resolving, struct value *value, const char *reference,
                        const char *path, struct emu_error *err)
{
    while (*path) {
        g_autofree char *so_far = g_strndup(reference, (size_t)(path - reference));
        bool is_index = *path == '[';
        g_autofree char *step = value_take_step(&path);
        if (is_index ? !take_index(resolving, value, so_far, step, err)
                     : !take_member(value, so_far, step, err))
            return false;
    }
    return true;
}

static bool complete_type(const struct names *names, struct value *value, struct emu_error *err)
{
    const struct definition *definition = names->definition(names->data, value->needs, err);
    *value->needs = '\0';
    return definition && type_complete(&value->type, definition, err);
}

/* Without `needs_type`, only its place is wanted, which outlasts a type that is gone. */
static bool resolve(struct resolving resolving, struct value *value, bool needs_type,
                    struct emu_error *err)
{
    if (needs_type && *value->needs && !complete_type(resolving.names, value, err))
        return false;
    if (value->place.base != PLACE_VARIABLE)
        return true;

    const char *reference = value->place.name;
    const char *path = NULL;
    g_autofree char *text = find_variable(resolving, reference, &path, err);
    struct value variable;
    resolving.depth++;
    return text && value_parse(text, &variable, err) &&
           resolve(resolving, &variable, *path || (needs_type && !value->typed), err) &&
           follow_path(resolving, &variable, reference, path, err) &&
           value_substitute(value, &variable, err);
}
/* NOLINTEND(misc-no-recursion) */

bool value_resolve(const struct names *names, const char *text, struct value *value,
                   struct emu_error *err)
{
    return resolve((struct resolving){names, text, .depth = 0}, value, true, err);
}
