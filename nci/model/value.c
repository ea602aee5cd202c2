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

static bool parse_base(char *text, struct place *place, struct emu_error *err)
{
    char *colon = strchr(text, ':');
    const char *number = colon ? colon + 1 : text;
    if (colon)
        *colon = '\0';
    if (colon || value_check_name(text, NULL)) {
        if (!value_check_name(text, NULL))
            return emu_fail(err, EMU_INVALID, "\"%s\" is no region's name", text);
        g_autofree char *name = colon ? g_ascii_strdown(text, -1) : g_strdup(text);
        g_strlcpy(place->name, name, sizeof place->name);
        place->base = colon ? PLACE_REGION : PLACE_VARIABLE;
        if (!colon)
            return true;
    }
    int64_t address = 0;
    bool ok = text_number(number, "an address", 0, UINT32_MAX, &address, err);
    place->offsets[0] += address;
    return ok;
}

/* "[u16@PLACE]" says how the pointer is stored. */
static bool take_pointer_type(char **text, struct type *type, struct emu_error *err)
{
    size_t length = strcspn(*text, "@[");
    if ((*text)[length] != '@')
        return true;
    (*text)[length] = '\0';
    if (!type_parse(*text, type, err))
        return false;
    *text += length + 1;
    return type->kind == TYPE_UNSIGNED ||
           emu_fail(err, EMU_INVALID, "a pointer's type is u8, u16, u24 or u32");
}

bool place_parse(const char *text, struct place *place, struct emu_error *err)
{
    *place = (struct place){0};
    if (strlen(text) > VALUE_TEXT_LIMIT)
        return emu_fail(err, EMU_INVALID, "a place holds at most %d bytes", VALUE_TEXT_LIMIT);
    for (const char *c = text; *c; c++)
        place->depth += *c == '[';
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
    const char *at = strchr(text, '@');
    *value = (struct value){.typed = at != NULL, .place.base = PLACE_VARIABLE};
    if (!at) {
        g_strlcpy(value->place.name, text, sizeof value->place.name);
        return value_check_name(text, NULL) ||
               emu_fail(err, EMU_INVALID,
                        "\"%s\" is neither a variable's name nor TYPE@PLACE, as in u8@0xC010",
                        text);
    }
    g_autofree char *type = g_strndup(text, (size_t)(at - text));
    return type_parse(type, &value->type, err) && place_parse(at + 1, &value->place, err);
}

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
    }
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
