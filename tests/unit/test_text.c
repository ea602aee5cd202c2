#include "base/text.h"
#include "unit.h"

#include <inttypes.h>
#include <string.h>

static enum emu_code number(const char *text, int64_t min, int64_t max, int64_t *value)
{
    struct emu_error err;
    return text_number(text, "it", min, max, value, &err) ? EMU_OK : err.code;
}

static void test_any_number_reads_back_in_each_notation(void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 20000; round++) {
        uint64_t bits = (uint64_t)g_rand_int(random) << 32 | g_rand_int(random);
        int64_t size = (int64_t)(bits >> g_rand_int_range(random, 2, 64));
        const char *sign = (const char *[]){"", "+", "-"}[round % 3];
        int64_t expected = *sign == '-' ? -size : size;
        g_autofree char *all = g_strdup_printf("%s0%" PRId64 "| %s0X%" PRIx64 "\r\n|%s$%" PRIX64,
                                               sign, size, sign, size, sign, size);
        g_auto(GStrv) texts = g_strsplit(all, "|", 0);
        for (char **text = texts; *text; text++) {
            int64_t value = 0;
            assert_int_equal(number(*text, expected, expected, &value), EMU_OK);
            assert_int_equal(value, expected);
            assert_int_equal(number(*text, expected + 1, INT64_MAX, &value), EMU_RANGE);
            assert_int_equal(number(*text, INT64_MIN, expected - 1, &value), EMU_RANGE);
        }
    }
}

static void test_what_is_no_number_or_too_large(void **state)
{
    static const char *const bad[] = {"",    " ",   "-",   "0x",   "$",     "1 2",  "1.0",
                                      "1e3", "--1", "- 1", "0x-1", "0x0x1", "$0x1", "ff"};
    static const char *const huge[] = {"9223372036854775808", "18446744073709551617",
                                       "0x10000000000000001", "-99999999999999999999"};
    int64_t value = 7;
    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++)
        assert_int_equal(number(bad[i], INT64_MIN, INT64_MAX, &value), EMU_INVALID);
    for (size_t i = 0; i < G_N_ELEMENTS(huge); i++)
        assert_int_equal(number(huge[i], INT64_MIN, INT64_MAX, &value), EMU_RANGE);
    assert_int_equal(value, 7);
}

static void test_hex_bytes(void **state)
{
    assert_int_equal(text_hex_byte("aF0"), 0xaf);
    assert_int_equal(text_hex_byte("00"), 0);
    assert_int_equal(text_hex_byte("a"), -1);
    assert_int_equal(text_hex_byte("g0"), -1);
    assert_int_equal(text_hex_byte(""), -1);
}

static void test_switches(void **state)
{
    static const char *const pairs[][2] = {
        {"0", "1"}, {"OFF", "On"}, {"false", "TRUE"}, {"No", "yes"}};
    bool on = false;
    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++) {
        assert_true(text_switch(pairs[i][1], &on) && on);
        assert_true(text_switch(pairs[i][0], &on) && !on);
    }
    assert_false(text_switch("", &on) || text_switch("2", &on) || text_switch("onn", &on));
}

static void test_words(void **state)
{
    g_auto(GStrv) words = text_words(" a+b  c+", " +");
    g_auto(GStrv) none = text_words("++", "+");
    assert_true(g_strv_equal((const char *const *)words, (const char *[]){"a", "b", "c", NULL}));
    assert_null(none[0]);
}

static void test_any_bytes_become_one_valid_line_within_any_limit(void **state)
{
    static const char *const pieces[] = {"a", "\n", "\x1b", "é", "€", "🎮", "\xff", "\xe2\x82"};
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (int round = 0; round < 20000; round++) {
        g_autoptr(GString) text = g_string_new(NULL);
        for (int count = g_rand_int_range(random, 0, 30); count > 0; count--)
            g_string_append(text, pieces[g_rand_int(random) % G_N_ELEMENTS(pieces)]);
        size_t limit = g_rand_int_range(random, 8, 60);
        g_autofree char *line = text_printable(text->str);
        g_autofree char *brief = text_abridge(line, limit);
        assert_true(g_utf8_validate(line, -1, NULL) && g_utf8_validate(brief, -1, NULL));
        assert_null(strpbrk(line, "\n\x1b"));
        assert_true(strlen(brief) <= limit);
        assert_int_equal(strcmp(brief, line) == 0, strlen(line) <= limit);
    }
}

static void test_a_long_error_keeps_its_cause_and_its_way_out(void **state)
{
    g_autofree char *input = g_strnfill(5000, '\n');
    struct emu_error err;
    assert_false(emu_fail(&err, EMU_INVALID, "bad \"%s\"; try again", input));
    emu_fail(&err, err.code, "file: %s", err.text);
    assert_true(g_str_has_prefix(err.text, "file: bad \"  "));
    assert_true(g_str_has_suffix(err.text, "  \"; try again"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_any_number_reads_back_in_each_notation),
        cmocka_unit_test(test_what_is_no_number_or_too_large),
        cmocka_unit_test(test_hex_bytes),
        cmocka_unit_test(test_switches),
        cmocka_unit_test(test_words),
        cmocka_unit_test(test_any_bytes_become_one_valid_line_within_any_limit),
        cmocka_unit_test(test_a_long_error_keeps_its_cause_and_its_way_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
