#include "model/value.h"

#include "base/text.h"

#include <string.h>

bool value_check_name(const char *name, struct emu_error *err)
{
    int64_t number = 0;
    struct emu_error failure;
    /* Wording a failure is slow, and a label file has many names. Signs are refused below. */
    bool is_number =
        g_ascii_isdigit(*name) &&
        (text_number(name, "", 0, INT64_MAX, &number, &failure) || failure.code == EMU_RANGE);
    bool ok = *name && strlen(name) <= VALUE_NAME_LIMIT && !strchr(".-$#", *name) && !is_number &&
              g_utf8_validate(name, -1, NULL);
    for (const char *c = name; ok && *c; c++)
        ok = !g_ascii_iscntrl(*c) && !strchr(" /@,[]:+=<>!\\", *c);
    return ok || emu_fail(err, EMU_INVALID,
                          "\"%s\" cannot be a name: use up to %d bytes of letters, digits, _ . and "
                          "-, with no blank; a name is no number, and does not start with . or -",
                          name, VALUE_NAME_LIMIT);
}

/* Cuts "+N" and "-N" off the end of `text`, and adds them up. */
static bool take_offsets(char *text, int64_t *sum, struct emu_error *err)
{
    for (char *sign = text + strlen(text); sign-- > text + 1;) {
        if (*sign != '+' && *sign != '-')
            continue;
        int64_t offset = 0;
        struct emu_error failure;
        if (!text_number(sign, "an offset", -(int64_t)UINT32_MAX, UINT32_MAX, &offset, &failure)) {
            /* A name may hold a '-'. */
            bool in_name = *sign == '-' && failure.code == EMU_INVALID;
            return in_name || strchr(sign, ']') || emu_fail(err, failure.code, "%s", failure.text);
        }
        *sum += offset;
        *sign = '\0';
    }
    return true;
}

/* The first `wanted` in `text` that is not within brackets, or NULL. */
static const char *outside_brackets(const char *text, char wanted)
{
    for (int depth = 0; *text; text++) {
        if (depth == 0 && *text == wanted)
            return text;
        depth += (*text == '[') - (*text == ']');
    }
    return NULL;
}

bool value_has_type(const char *text)
{
    return outside_brackets(text, '@') != NULL;
}

char *value_take_step(const char **path)
{
    bool is_index = **path == '[';
    const char *start = *path + 1;
    const char *end = is_index ? outside_brackets(start, ']') : start + strcspn(start, ".[");
    if (!end)
        return NULL;
    *path = end + is_index;
    return g_strndup(start, (size_t)(end - start));
}

/* NOLINTBEGIN(misc-no-recursion): an index is a value, in a text of limited length */
static bool is_index(const char *text)
{
    struct value value;
    return !strpbrk(text, " \t\n\v\f\r") &&
           (text_number(text, "", INT64_MIN, INT64_MAX, &(int64_t){0}, NULL) ||
            value_parse(text, &value, NULL));
}

/* A name, and any members and indexes. */
static bool is_reference(const char *text)
{
    if (value_check_name(text, NULL))
        return true;
    const char *path = text + strcspn(text, "[");
    g_autofree char *name = g_strndup(text, (size_t)(path - text));
    /* A long name with members may be too long for a name itself. */
    for (char *dot; strlen(name) > VALUE_NAME_LIMIT && (dot = strrchr(name, '.'));) {
        *dot = '\0';
        path = text + (dot - name);
    }
    if (strlen(text) > VALUE_REFERENCE_LIMIT || !value_check_name(name, NULL))
        return false;
    while (*path == '.' || *path == '[') {
        bool indexes = *path == '[';
        g_autofree char *step = value_take_step(&path);
        if (!step || !(indexes ? is_index(step) : value_check_name(step, NULL)))
            return false;
    }
    return !*path;
}

static bool parse_base(char *text, struct place *place, struct emu_error *err)
{
    if (is_reference(text)) {
        g_strlcpy(place->name, text, sizeof place->name);
        place->base = PLACE_VARIABLE;
        return true;
    }
    if (strpbrk(text, "[]"))
        return emu_fail(err, EMU_INVALID,
                        "the brackets in \"%s\" are misplaced; write [0xC010]+4 or enemies[3].x",
                        text);
    char *colon = strchr(text, ':');
    const char *number = colon ? colon + 1 : text;
    if (colon) {
        *colon = '\0';
        if (!value_check_name(text, NULL))
            return emu_fail(err, EMU_INVALID, "\"%s\" is no region's name", text);
        g_autofree char *name = g_ascii_strdown(text, -1);
        g_strlcpy(place->name, name, sizeof place->name);
        place->base = PLACE_REGION;
    }
    int64_t address = 0;
    bool ok = text_number(number, "an address", 0, UINT32_MAX, &address, err);
    place->offsets[0] += address;
    return ok;
}

/* "[u16@PLACE]" says how the pointer is stored. */
static bool take_pointer_type(char **text, struct pointer_type *pointer, struct emu_error *err)
{
    size_t length = strcspn(*text, "@[");
    if ((*text)[length] != '@')
        return true;
    (*text)[length] = '\0';
    struct type type;
    if (!type_parse(*text, &type, err))
        return false;
    *text += length + 1;
    *pointer = (struct pointer_type){type.size, type.order};
    return (type.kind == TYPE_UNSIGNED && !type.fraction) ||
           emu_fail(err, EMU_INVALID, "a pointer's type is u8, u16, u24 or u32");
}

/* Each opens with a bracket, and perhaps its type. Later brackets are those of indexes. */
static unsigned count_pointers(const char *text)
{
    unsigned count = 0;
    for (; *text == '['; count++) {
        size_t length = strcspn(++text, "@[");
        text += text[length] == '@' ? length + 1 : 0;
    }
    return count;
}

bool place_parse(const char *text, struct place *place, struct emu_error *err)
{
    *place = (struct place){0};
    if (strlen(text) > VALUE_TEXT_LIMIT)
        return emu_fail(err, EMU_INVALID, "a place holds at most %d bytes", VALUE_TEXT_LIMIT);
    place->depth = count_pointers(text);
    if (place->depth > VALUE_POINTER_LIMIT)
        return emu_fail(err, EMU_INVALID, "at most %d pointers can be followed",
                        VALUE_POINTER_LIMIT);

    g_autofree char *copy = g_strdup(text);
    char *inner = copy;
    for (unsigned level = place->depth; level > 0; level--) {
        if (!take_offsets(inner, &place->offsets[level], err))
            return false;
        if (*inner != '[' || !g_str_has_suffix(inner + 1, "]"))
            return emu_fail(err, EMU_INVALID,
                            "the brackets in \"%s\" are misplaced; write [0xC010]+4", text);
        inner[strlen(inner) - 1] = '\0';
        inner++;
        if (!take_pointer_type(&inner, &place->pointers[level - 1], err))
            return false;
    }
    return take_offsets(inner, &place->offsets[0], err) && parse_base(inner, place, err);
}

bool value_parse(const char *text, struct value *value, struct emu_error *err)
{
    const char *at = outside_brackets(text, '@');
    *value = (struct value){.typed = at != NULL, .place.base = PLACE_VARIABLE};
    if (!at) {
        g_strlcpy(value->place.name, text, sizeof value->place.name);
        return is_reference(text) ||
               emu_fail(err, EMU_INVALID,
                        "\"%s\" is neither a variable's name nor TYPE@PLACE, as in u8@0xC010",
                        text);
    }
    g_autofree char *type = g_strndup(text, (size_t)(at - text));
    return type_parse_named(type, &value->type, value->needs, err) &&
           place_parse(at + 1, &value->place, err);
}
/* NOLINTEND(misc-no-recursion) */

bool value_substitute(struct value *value, const struct value *variable, struct emu_error *err)
{
    struct place outer = value->place;
    struct place *place = &value->place;
    if (outer.depth + variable->place.depth > VALUE_POINTER_LIMIT)
        return emu_fail(err, EMU_INVALID, "at most %d pointers can be followed",
                        VALUE_POINTER_LIMIT);
    if (!value->typed) {
        value->typed = variable->typed;
        value->type = variable->type;
        g_strlcpy(value->needs, variable->needs, sizeof value->needs);
    }
    value->index_count = variable->index_count;
    for (unsigned i = 0; i < variable->index_count; i++)
        value->indexes[i] = variable->indexes[i];
    *place = variable->place;
    place->offsets[place->depth] += outer.offsets[0];
    for (unsigned level = 0; level < outer.depth; level++) {
        place->pointers[place->depth] = outer.pointers[level];
        place->offsets[++place->depth] = outer.offsets[level + 1];
    }
    return true;
}

static void listed_value_clear(void *listed)
{
    g_free(((struct listed_value *)listed)->text);
}

GArray *value_list_new(void)
{
    GArray *values = g_array_new(FALSE, FALSE, sizeof(struct listed_value));
    g_array_set_clear_func(values, listed_value_clear);
    return values;
}

bool value_list_add(GArray *values, const char *text, struct emu_error *err)
{
    struct listed_value listed;
    if (!value_parse(text, &listed.value, err))
        return false;
    listed.text = g_strdup(text);
    g_array_append_val(values, listed);
    return true;
}

GArray *value_list_parse(const char *text, struct emu_error *err)
{
    g_auto(GStrv) texts = g_strsplit(text, ",", VALUES_LIMIT + 1);
    if (!texts[0] || g_strv_length(texts) > VALUES_LIMIT) {
        emu_fail(err, EMU_INVALID, "give from 1 to %d values", VALUES_LIMIT);
        return NULL;
    }
    g_autoptr(GArray) values = value_list_new();
    for (char **each = texts; *each; each++) {
        if (!value_list_add(values, *each, err))
            return NULL;
    }
    return g_steal_pointer(&values);
}
