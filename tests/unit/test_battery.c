#include "backends/libretro/battery.h"
#include "scratch.h"

#include <sys/stat.h>

typedef struct lr_battery lr_battery;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(lr_battery, lr_battery_close)

static void assert_holds(const char *name, const char *text)
{
    g_autofree char *content = NULL;
    assert_true(g_file_get_contents(name, &content, NULL, NULL));
    assert_string_equal(content, text);
}

static struct lr_battery *powered_on(const char *name, char save_ram[5])
{
    g_strlcpy(save_ram, "....", 5);
    struct lr_battery *battery = lr_battery_open(name, NULL, NULL);
    assert_true(battery && lr_battery_load(battery, save_ram, 4, NULL));
    return battery;
}

static void test_nothing_is_written_until_the_game_saves(void **state)
{
    char ram[5];
    g_autoptr(lr_battery) battery = powered_on("a.srm", ram);
    assert_true(lr_battery_store(battery, ram, 4, NULL) && lr_battery_store(battery, ram, 2, NULL));
    assert_int_equal(access("a.srm", F_OK), -1);
    assert_true(lr_battery_store(battery, "save", 4, NULL));
    assert_holds("a.srm", "save");
}

static void test_a_short_file_fills_the_start(void **state)
{
    char ram[5];
    scratch_put("a.srm", "ab");
    lr_battery_close(powered_on("a.srm", ram));
    assert_string_equal(ram, "ab..");
}

static void test_a_file_keeps_its_tail_its_mode_and_its_link(void **state)
{
    char ram[5];
    scratch_put("real", "old!clock");
    assert_true(chmod("real", 0662) == 0 && symlink("real", "a.srm") == 0);
    g_autoptr(lr_battery) battery = powered_on("a.srm", ram);
    assert_string_equal(ram, "old!");
    assert_true(lr_battery_store(battery, "new!", 4, NULL));
    assert_holds("real", "new!clock");
    struct stat info;
    assert_true(stat("real", &info) == 0 && (info.st_mode & 0777) == 0662);
    assert_true(g_file_test("a.srm", G_FILE_TEST_IS_SYMLINK));
}

static void test_one_writer_by_any_name(void **state)
{
    char ram[5];
    struct lr_battery *first = powered_on("a.srm", ram);
    assert_true(lr_battery_store(first, "save", 4, NULL) && symlink("a.srm", "link") == 0);
    struct emu_error err;
    assert_true(!lr_battery_open("./a.srm", NULL, &err) && err.code == EMU_BUSY);
    assert_true(!lr_battery_open("link", NULL, &err) && err.code == EMU_BUSY);
    lr_battery_close(powered_on("b.srm", ram));
    lr_battery_close(first);
    lr_battery_close(powered_on("a.srm", ram));
}

static void test_another_programs_save_is_not_written_over(void **state)
{
    char ram[5];
    g_autoptr(lr_battery) battery = powered_on("a.srm", ram);
    scratch_put("a.srm", "them");
    struct emu_error err;
    assert_true(!lr_battery_store(battery, "ours", 4, &err) && err.code == EMU_BUSY);
    assert_holds("a.srm", "them");
    assert_true(lr_battery_load(battery, ram, 4, NULL));
    assert_true(lr_battery_store(battery, "ours", 4, NULL));
    assert_holds("a.srm", "ours");
}

static void test_the_games_zip_is_no_save(void **state)
{
    struct emu_error err;
    scratch_put("roms.zip", "PK");
    assert_true(!lr_battery_open("roms.zip", "roms.zip#a.gb", &err) && err.code == EMU_INVALID);
}

static void test_a_file_that_was_never_read_is_not_written(void **state)
{
    g_autoptr(lr_battery) battery = lr_battery_open("a.srm", NULL, NULL);
    scratch_put("a.srm", "mine");
    assert_false(lr_battery_store(battery, "late", 4, NULL));
    assert_holds("a.srm", "mine");
}

int main(void)
{
    g_autofree char *store = g_canonicalize_filename("battery-store", NULL);
    g_setenv("XDG_STATE_HOME", store, TRUE);
    const struct CMUnitTest tests[] = {
        scratch_test(test_nothing_is_written_until_the_game_saves),
        scratch_test(test_a_short_file_fills_the_start),
        scratch_test(test_a_file_keeps_its_tail_its_mode_and_its_link),
        scratch_test(test_the_games_zip_is_no_save),
        scratch_test(test_a_file_that_was_never_read_is_not_written),
        scratch_test(test_one_writer_by_any_name),
        scratch_test(test_another_programs_save_is_not_written_over),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
