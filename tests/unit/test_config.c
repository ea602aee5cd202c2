#include "backends/common/config.h"
#include "backends/retroarch/setup/launch.h"
#include "unit.h"

#include <string.h>

typedef struct ra_config ra_config;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ra_config, ra_config_clear)

static struct ra_config config_of(const char *text)
{
    struct ra_config config;
    ra_config_init(&config, "/home/player", "/opt/ra", "/games");
    ra_config_add_text(&config, text, strlen(text));
    return config;
}

static void test_lines(void **state)
{
    g_auto(ra_config) config = config_of("\xef\xbb\xbf"
                                         "first = \"1\"\r\n"
                                         "# comment = \"no\"\n"
                                         "#include \"other.cfg\"\n"
                                         "= nameless\n"
                                         "\tbare=word # remark\n"
                                         "odd = \"a = b # c\" remark\n"
                                         "empty = \"\"\n"
                                         "first = \"2\"\n"
                                         "open = \"no end");
    static const char *const expected[][2] = {
        {"first", "1"}, {"bare", "word"}, {"odd", "a = b # c"}, {"empty", ""}, {"open", "no end"}};
    assert_int_equal(g_hash_table_size(config.values), G_N_ELEMENTS(expected));
    for (size_t i = 0; i < G_N_ELEMENTS(expected); i++)
        assert_string_equal(g_hash_table_lookup(config.values, expected[i][0]), expected[i][1]);
}

static void test_bad_values_give_the_default(void **state)
{
    g_auto(ra_config) config = config_of("on = true\noff = \"false\"\nn = \"-1\"\nbad = x\n");
    assert_true(ra_config_switch(&config, "on", false));
    assert_false(ra_config_switch(&config, "off", true));
    assert_true(ra_config_switch(&config, "bad", true) && ra_config_switch(&config, "unset", true));
    assert_int_equal(ra_config_number(&config, "n", -1, 9, 5), -1);
    assert_int_equal(ra_config_number(&config, "n", 0, 9, 5), 5);
    assert_int_equal(ra_config_number(&config, "bad", 0, 9, 5), 5);
}

static void test_folders(void **state)
{
    g_auto(ra_config) config =
        config_of("a = \"/x y\"\nb = \"~/x\"\nc = \":/x\"\nd = \"default\"\ne = \"\"\nf = x\n");
    const char *const expected[][2] = {
        {"a", "/x y"}, {"b", "/home/player/x"}, {"c", "/opt/ra/x"}, {"d", NULL},
        {"e", NULL},   {"unset", NULL},         {"f", "/games/x"}};
    for (size_t i = 0; i < G_N_ELEMENTS(expected); i++) {
        g_autofree char *folder = ra_config_path(&config, expected[i][0]);
        assert_int_equal(g_strcmp0(folder, expected[i][1]), 0);
    }
}

static void test_a_good_line_survives_any_lines_around_it(void **state)
{
    static const char noise[] = "ab =\"#\t\r\n\xff";
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 20000; round++) {
        g_autoptr(GString) text = g_string_new(NULL);
        for (int count = g_rand_int_range(random, 0, 60); count > 0; count--)
            g_string_append_c(text, noise[g_rand_int(random) % strlen(noise)]);
        g_string_insert(text, g_rand_int_range(random, 0, (int)text->len + 1), "\nkey = \"v\"\n");
        g_autofree char *unterminated = g_memdup2(text->str, text->len);
        g_auto(ra_config) config = config_of("key = old");
        ra_config_add_text(&config, unterminated, text->len);
        assert_string_equal(ra_config_text(&config, "key"), "v");
    }
}

static void test_the_command_line(void **state)
{
    g_auto(GStrv) words = g_strsplit("retroarch -vf --set-shader x.glslp -L /c/core.so -s saves "
                                     "roms/a.gb --conf=my.cfg --appendconfig a.cfg|/b.cfg -Sst",
                                     " ", -1);
    struct ra_launch launch = {.folder = g_strdup("/here")};
    ra_launch_parse(&launch, words);
    assert_string_equal(launch.content, "/here/roms/a.gb");
    assert_string_equal(launch.core, "/c/core.so");
    assert_string_equal(launch.config, "/here/my.cfg");
    assert_string_equal(launch.states, "/here/st");
    assert_true(g_strv_equal((const char *const *)launch.appended,
                             (const char *const[]){"/here/a.cfg", "/b.cfg", NULL}));
    ra_launch_clear(&launch);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_lines),
        cmocka_unit_test(test_bad_values_give_the_default),
        cmocka_unit_test(test_folders),
        cmocka_unit_test(test_the_command_line),
        cmocka_unit_test(test_a_good_line_survives_any_lines_around_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
