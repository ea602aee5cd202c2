#include "model/value.h"
#include "unit.h"

#include <inttypes.h>
#include <string.h>

/* The base, then each offset, with the size of the pointer that leads to it (0: the console's). */
static void assert_place(const struct place *place, const char *expected)
{
    g_autoptr(GString) text = g_string_new(place->base == PLACE_BUS ? "" : place->name);
    g_string_append_printf(text, "%s%" PRId64, place->base == PLACE_REGION ? ":" : " ",
                           place->offsets[0]);
    for (unsigned hop = 0; hop < place->depth; hop++)
        g_string_append_printf(text, " *%u %" PRId64, place->pointers[hop].size,
                               place->offsets[hop + 1]);
    assert_string_equal(g_strchug(text->str), expected);
}

static struct value parsed(const char *text)
{
    struct value value;
    struct emu_error err;
    if (!value_parse(text, &value, &err))
        fail_msg("%s: %s", text, err.text);
    return value;
}

static void test_places(void **state)
{
    static const char *const rows[][2] = {
        {"u8@0xC010", "49168"},
        {"u8@$c010+2-0x10", "49154"},
        {"u8@010", "10"},
        {"u8@0xffffffff", "4294967295"},
        {"u8@ram:0x10", "ram:16"},
        {"U8@WRAM:0X10+1", "wram:17"},
        {"u8@[0x02000010]+0x8c", "33554448 *0 140"},
        {"u8@[[u16@wram:2+1]-4]", "wram:3 *2 -4 *0 0"},
        {"u8@[u24be@[8]+1]+2", "8 *0 1 *3 2"},
        {"Lives", "Lives 0"},
        {"p1-lives", "p1-lives 0"},
        {"u16@p1-lives-2", "p1-lives -2"},
        {"u8@[Player.next]+4", "Player.next 0 *0 4"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        struct value value = parsed(rows[i][0]);
        assert_int_equal(value.typed, strchr(rows[i][0], '@') != NULL);
        assert_place(&value.place, rows[i][1]);
    }
}

static void test_bad_values(void **state)
{
    static const char *const bad[] = {
        "",         "@",         "u8@",       "@0x10",    "0xC010",    "u9@0",
        "u8@0x10+", "u8@0x10+x", "u8@wram:",  "u8@:0x10", "u8@wram:x", "u8@[0x10",
        "u8@0x10]", "u8@[]",     "u8@[1][2]", "u8@1+[2]", "u8@[s8@1]", "u8@u8@1",
        "u8@1 2",   "lives+1",   "../x",      "u8@[1]x",  "u8@a:b:1",  "u8@[[[[[[[[[1]]]]]]]]]",
    };
    static const char *const far[] = {"u8@0x100000000", "u8@-1", "u8@ram:-1", "u8@0+0x100000000"};
    struct value value;
    struct emu_error err;
    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++) {
        if (value_parse(bad[i], &value, &err) || err.code != EMU_INVALID)
            fail_msg("%s was not refused as invalid", bad[i]);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(far); i++)
        assert_false(value_parse(far[i], &value, &err));
}

static void test_names(void **state)
{
    static const char *const good[] = {"a", "_x", "p1.hp", "hi-score", "1up", "größe"};
    static const char *const bad[] = {"",    ".",   "..",  ".x",  "-x",  "$x",   "#x",  "12",
                                      "0xa", "a b", "a/b", "a,b", "a@b", "a\tb", "a=b", "\xff"};
    for (size_t i = 0; i < G_N_ELEMENTS(good); i++)
        assert_true(value_check_name(good[i], NULL));
    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++)
        assert_false(value_check_name(bad[i], NULL));
    g_autofree char *name = g_strnfill(VALUE_NAME_LIMIT + 1, 'n');
    assert_false(value_check_name(name, NULL));
    assert_true(value_check_name(name + 1, NULL));
}

static char *random_place(GRand *random, const char *base, int depth)
{
    GString *text = g_string_new(base);
    for (;; depth--) {
        if (g_rand_boolean(random))
            g_string_append_printf(text, "%+d", g_rand_int_range(random, -300, 300));
        if (depth == 0)
            return g_string_free(text, FALSE);
        g_string_prepend(text, g_rand_boolean(random) ? "[" : "[u16@");
        g_string_append_c(text, ']');
    }
}

static void test_a_variable_means_what_its_text_would_in_its_place(void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 5000; round++) {
        int depths[] = {g_rand_int_range(random, 0, 7), g_rand_int_range(random, 0, 7)};
        g_autofree char *inner = random_place(random, "wram:0x400", depths[0]);
        g_autoptr(GRand) same = g_rand_copy(random);
        g_autofree char *by_name = random_place(random, "name", depths[1]);
        g_autofree char *in_full = random_place(same, inner, depths[1]);

        struct value variable = {.typed = true, .type.size = 1};
        struct value value = {.typed = true, .type.size = 4};
        struct place expected;
        assert_true(place_parse(inner, &variable.place, NULL));
        assert_true(place_parse(by_name, &value.place, NULL));
        bool fits = depths[0] + depths[1] <= VALUE_POINTER_LIMIT;
        assert_int_equal(place_parse(in_full, &expected, NULL), fits);
        assert_int_equal(value_substitute(&value, &variable, NULL), fits);
        if (!fits)
            continue;
        assert_int_equal(value.type.size, 4);
        assert_string_equal(value.place.name, "wram");
        assert_int_equal(value.place.depth, expected.depth);
        assert_memory_equal(value.place.offsets, expected.offsets, sizeof expected.offsets);
        for (unsigned hop = 0; hop < expected.depth; hop++)
            assert_int_equal(value.place.pointers[hop].size, expected.pointers[hop].size);
    }
}

static void test_lists(void **state)
{
    g_autoptr(GArray) two = value_list_parse("lives,u8@[1]+2", NULL);
    assert_int_equal(two->len, 2);
    assert_null(value_list_parse("", NULL));
    assert_null(value_list_parse("a,", NULL));
    assert_null(value_list_parse("a,,b", NULL));

    g_autoptr(GString) many = g_string_new("a");
    for (int i = 0; i < VALUES_LIMIT; i++)
        g_string_append(many, ",a");
    assert_null(value_list_parse(many->str, NULL));
    g_autoptr(GArray) most = value_list_parse(many->str + 2, NULL);
    assert_int_equal(most->len, VALUES_LIMIT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_places),
        cmocka_unit_test(test_bad_values),
        cmocka_unit_test(test_names),
        cmocka_unit_test(test_a_variable_means_what_its_text_would_in_its_place),
        cmocka_unit_test(test_lists),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
