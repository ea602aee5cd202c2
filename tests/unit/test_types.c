#include "model/type.h"
#include "unit.h"

#include <math.h>
#include <string.h>

static struct type type_of(const char *name, bool big_endian)
{
    struct type type;
    assert_true(type_parse(name, &type, NULL));
    return type_ordered(type, big_endian);
}

static char *shown(const struct type *type, const void *bytes, bool as_word)
{
    GString *out = g_string_new(NULL);
    type_format(type, bytes, as_word, out);
    return g_string_free(out, FALSE);
}

static void test_names(void **state)
{
    static const char *const good[] = {"u8",   "s8",   "u16",     "s16be", "u24le", "s24",
                                       "u32",  "s32",  "f32be",   "bcd8",  "bcd32", "bit0",
                                       "bit7", "hex1", "hex4096", "str1",  "str12", "bcd24be"};
    static const char *const bad[] = {"",
                                      "u",
                                      "8",
                                      "u0",
                                      "u7",
                                      "u40",
                                      "u64",
                                      "f16",
                                      "f64",
                                      "bit8",
                                      "bit",
                                      "bit0be",
                                      "hex0",
                                      "str0",
                                      "hex4097",
                                      "hex2le",
                                      "u16 ",
                                      "u16bee",
                                      "bcd4",
                                      "u-8",
                                      "u+8",
                                      "u0x8",
                                      "bcd40",
                                      "u4294967304",
                                      "i8",
                                      "bit4294967296",
                                      "hex99999999999999999999999"};
    struct type type;
    struct emu_error err;
    for (size_t i = 0; i < G_N_ELEMENTS(good); i++) {
        g_autofree char *upper = g_ascii_strup(good[i], -1);
        assert_true(type_parse(upper, &type, &err));
        g_autofree char *name = type_name(&type);
        assert_string_equal(name, good[i]);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++) {
        assert_false(type_parse(bad[i], &type, &err));
        assert_int_equal(err.code, EMU_INVALID);
    }
}

static void test_known_bytes_and_their_text(void **state)
{
    static const struct {
        const char *type;
        bool big_endian;
        uint8_t bytes[4];
        const char *text;
    } rows[] = {
        {"u8", false, {0xff}, "255"},
        {"s8", true, {0x80}, "-128"},
        {"u16", false, {0x34, 0x12}, "4660"},
        {"u16", true, {0x12, 0x34}, "4660"},
        {"u16le", true, {0x34, 0x12}, "4660"},
        {"s16be", false, {0xff, 0xfe}, "-2"},
        {"u24", true, {1, 2, 3}, "66051"},
        {"s24", false, {0, 0, 0x80}, "-8388608"},
        {"u32", false, {0xff, 0xff, 0xff, 0xff}, "4294967295"},
        {"s32", true, {0x80, 0, 0, 0}, "-2147483648"},
        {"f32", false, {0xcd, 0xcc, 0xcc, 0x3d}, "0.1"},
        {"f32", true, {0xbf, 0xc0, 0, 0}, "-1.5"},
        {"f32", true, {0x80, 0, 0, 0}, "-0"},
        {"f32", true, {0x7f, 0x7f, 0xff, 0xff}, "3.4028235e+38"},
        {"bcd8", false, {0x42}, "42"},
        {"bcd24", false, {0x50, 0x34, 0x01}, "13450"},
        {"bcd32", true, {0x99, 0x99, 0x99, 0x99}, "99999999"},
        {"bit5", false, {0x20}, "1"},
        {"hex3", true, {0, 0xab, 7}, "00ab07"},
        {"str4", false, {'a', ' ', 'b', 0}, "a b"},
        {"str3", false, {'\\', '\n', 0xe9}, "\\x5c\\x0a\\xe9"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        struct type type = type_of(rows[i].type, rows[i].big_endian);
        g_autofree char *text = shown(&type, rows[i].bytes, false);
        assert_string_equal(text, rows[i].text);
        uint8_t bytes[4] = {0};
        assert_true(type_encode(&type, text, bytes, NULL));
        assert_memory_equal(bytes, rows[i].bytes, sizeof bytes);
    }
}

static void test_bytes_that_are_no_number_are_not_shown_as_one(void **state)
{
    static const char *const rows[][3] = {
        {"bcd16be", "\x12\x3f", "0x123f"}, {"f32be", "\xff\xc0\x01\x01", "nan"},
        {"f32be", "\xff\x80\0\0", "-inf"}, {"str3", "a b", "a\\x20b"},
        {"str2", "\0a", "\\x00"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        struct type type = type_of(rows[i][0], false);
        g_autofree char *text = shown(&type, rows[i][1], true);
        assert_string_equal(text, rows[i][2]);
    }
}

static void test_what_does_not_fit_is_refused(void **state)
{
    static const struct {
        const char *type, *text;
        enum emu_code code;
    } rows[] = {
        {"u8", "256", EMU_RANGE},         {"u8", "-1", EMU_RANGE},
        {"s8", "128", EMU_RANGE},         {"s8", "-129", EMU_RANGE},
        {"u24", "0x1000000", EMU_RANGE},  {"u32", "4294967296", EMU_RANGE},
        {"s32", "2147483648", EMU_RANGE}, {"bcd8", "100", EMU_RANGE},
        {"bit3", "8", EMU_RANGE},         {"f32", "1e39", EMU_RANGE},
        {"f32", "inf", EMU_RANGE},        {"hex2", "01", EMU_RANGE},
        {"hex2", "010203", EMU_RANGE},    {"str2", "abc", EMU_RANGE},
        {"u8", "", EMU_INVALID},          {"u8", "1.0", EMU_INVALID},
        {"u8", "ff", EMU_INVALID},        {"f32", "nan", EMU_INVALID},
        {"f32", "1,5", EMU_INVALID},      {"f32", "", EMU_INVALID},
        {"hex2", "012", EMU_INVALID},     {"hex1", "zz", EMU_INVALID},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        struct type type = type_of(rows[i].type, false);
        g_autofree uint8_t *bytes = g_malloc(type.size);
        struct emu_error err;
        assert_false(type_encode(&type, rows[i].text, bytes, &err));
        assert_int_equal(err.code, rows[i].code);
    }
}

static void test_any_proper_value_survives_being_shown_and_written(void **state)
{
    static const char *const names[] = {"u8",    "s8",   "u16",  "s16",  "u24",   "s24",
                                        "u32",   "s32",  "f32",  "bcd8", "bcd16", "bcd24",
                                        "bcd32", "bit0", "bit7", "hex4", "str4"};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (size_t round = 0; round < 4000 * G_N_ELEMENTS(names); round++) {
        struct type type = type_of(names[round % G_N_ELEMENTS(names)], g_rand_boolean(random));
        uint8_t bytes[4];
        uint8_t again[4];
        for (size_t i = 0; i < sizeof bytes; i++) {
            int byte = g_rand_int_range(random, type.kind == TYPE_STRING, 256);
            bytes[i] = (uint8_t)(type.kind == TYPE_BCD ? byte / 10 % 10 << 4 | byte % 10 : byte);
        }
        if (type.kind == TYPE_FLOAT && !isfinite(type_number(&type, bytes)))
            continue;
        g_autofree char *text = shown(&type, bytes, g_rand_boolean(random));
        assert_true(type_encode(&type, text, again, NULL));
        for (unsigned i = 0; i < type.size; i++)
            assert_int_equal(again[i], bytes[i] & type_mask(&type, i));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_names),
        cmocka_unit_test(test_known_bytes_and_their_text),
        cmocka_unit_test(test_bytes_that_are_no_number_are_not_shown_as_one),
        cmocka_unit_test(test_what_does_not_fit_is_refused),
        cmocka_unit_test(test_any_proper_value_survives_being_shown_and_written),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
