/* Parts between form feeds: a value, what is written to it, and the texts of the types a, b and
 * t.tbl. The variable v is a[3]@0, and i is u8@0. */
#include "fuzz.h"
#include "model/compound.h"
#include "model/definitions.h"
#include "model/resolve.h"

#define PARTS 5
#define BYTES_LIMIT 4096 /* of a value that is tried, to keep a run short */

static const char *const type_names[] = {"a", "b", "t.tbl"};

struct world {
    char **parts;
    struct definitions *definitions;
};

static GBytes *text_of(void *data, const char *name, struct emu_error *err)
{
    const struct world *world = data;
    for (size_t i = 0; i < G_N_ELEMENTS(type_names); i++) {
        if (strcmp(name, type_names[i]) == 0)
            return g_bytes_new(world->parts[2 + i], strlen(world->parts[2 + i]));
    }
    emu_fail(err, EMU_NOT_FOUND, "no such type");
    return NULL;
}

static const struct definition *find_type(void *data, const char *name, struct emu_error *err)
{
    return definitions_get(((struct world *)data)->definitions, name, text_of, data, err);
}

static char *find_variable(void *data, const char *name, struct emu_error *err)
{
    if (strcmp(name, "v") == 0 || strcmp(name, "i") == 0)
        return g_strdup(*name == 'v' ? "a[3]@0" : "u8@0");
    emu_fail(err, EMU_NOT_FOUND, "no such variable");
    return NULL;
}

static bool encode(const struct type *type, const char *text, uint8_t *bytes)
{
    struct emu_error err = {0};
    g_autofree uint8_t *mask = g_malloc(type->size);
    if (type_is_compound(type))
        return fuzz_outcome(compound_encode(type, text, bytes, mask, &err), &err);
    return fuzz_outcome(type_encode(type, text, bytes, &err), &err);
}

static bool check_leaf(void *bytes, const struct type *leaf, unsigned offset)
{
    g_autoptr(GString) word = g_string_new(NULL);
    type_format(leaf, (const uint8_t *)bytes + offset, true, word);
    g_assert_true(word->len > 0 && g_utf8_validate(word->str, -1, NULL));
    for (const char *c = word->str; *c; c++)
        g_assert_false(*c == ' ' || g_ascii_iscntrl(*c));

    /* Not all bytes can be written again, but those that are must read the same. */
    g_autofree uint8_t *again = g_malloc0(leaf->size);
    struct type written = *leaf;
    /* On its own, what broken BCD reads as is taken for a number. */
    if (leaf->kind == TYPE_BCD) {
        written.element_kind = leaf->kind;
        written.kind = TYPE_ARRAY;
        written.counts[written.rank++] = 1;
    }
    if (type_charset(leaf) || !encode(&written, word->str, again))
        return true;
    g_autoptr(GString) second = g_string_new(NULL);
    type_format(leaf, again, true, second);
    g_assert_cmpstr(word->str, ==, second->str);
    return true;
}

/* Whatever the bytes are, each part is one word with no control character. */
static void show(const struct type *type, uint8_t *bytes)
{
    type_each_leaf(type, 0, check_leaf, bytes);
    g_autoptr(GString) table = g_string_new(NULL);
    g_autoptr(cJSON) json = compound_json(type, bytes);
    g_autofree char *printed = json_print(json);
    g_autofree uint8_t *again = g_malloc0(type->size);
    compound_format(type, bytes, table);
    encode(type, table->str, again);
    encode(type, printed, again);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = fuzz_text(data, size);
    g_auto(GStrv) parts = g_strsplit(text, "\f", PARTS);
    if (g_strv_length(parts) != PARTS)
        return 0;
    struct emu_error err = {0};
    g_autoptr(definitions_t) definitions = definitions_new();
    struct world world = {parts, definitions};
    for (size_t i = 0; i < G_N_ELEMENTS(type_names); i++) {
        definition_is_begun(type_names[i], parts[2 + i]);
        fuzz_outcome(find_type(&world, type_names[i], &err), &err);
    }

    struct value value;
    struct names names = {find_variable, find_type, &world, NULL};
    if (!fuzz_outcome(value_parse(parts[0], &value, &err) &&
                          value_resolve(&names, parts[0], &value, &err) &&
                          compound_check_size(&value.type, &err),
                      &err))
        return 0;
    struct type type = type_ordered(value.type, size % 2);
    if (MAX(type.size, type_weight(&type)) > BYTES_LIMIT)
        return 0;
    g_autofree uint8_t *bytes = g_malloc(type.size);
    for (unsigned i = 0; i < type.size; i++)
        bytes[i] = data[size - 1 - i % size] ^ (uint8_t)(i << 7);
    show(&type, bytes);
    if (encode(&type, parts[1], bytes))
        show(&type, bytes);
    return 0;
}
