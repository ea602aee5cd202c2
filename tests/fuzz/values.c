/* A list of values, and on a second line what is written to them. */
#include "fuzz.h"
#include "model/value.h"

/* What a value reads as can be written back, and then reads the same. */
static void round_trip(struct type type, const char *text)
{
    struct emu_error err = {0};
    g_autofree uint8_t *bytes = g_malloc0(type.size);
    if (!fuzz_outcome(type_encode(&type, text, bytes, &err), &err))
        return;
    g_autoptr(GString) first = g_string_new(NULL);
    g_autoptr(GString) second = g_string_new(NULL);
    type_format(&type, bytes, true, first);
    memset(bytes, 0, type.size);
    g_assert_true(type_encode(&type, first->str, bytes, &err));
    type_format(&type, bytes, true, second);
    g_assert_cmpstr(first->str, ==, second->str);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct emu_error err = {0};
    g_autofree char *text = fuzz_text(data, size);
    char *written = text;
    g_autoptr(GArray) values = value_list_parse(strsep(&written, "\n"), &err);
    fuzz_outcome(values, &err);
    for (unsigned i = 0; values && i < values->len; i++) {
        struct value value = value_list_at(values, i)->value;
        g_assert_cmpuint(value.place.depth, <=, VALUE_POINTER_LIMIT);
        if (value.typed && written && !*value.needs && !type_is_compound(&value.type))
            round_trip(type_ordered(value.type, size % 2), written);

        struct value variable = value_list_at(values, 0)->value;
        if (value.place.base == PLACE_VARIABLE &&
            fuzz_outcome(value_substitute(&value, &variable, &err), &err))
            g_assert_cmpuint(value.place.depth, <=, VALUE_POINTER_LIMIT);
    }
    return 0;
}
