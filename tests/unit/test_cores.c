#include "backends/libretro/cores.h"
#include "scratch.h"

#include <string.h>

static void install(const char *name, const char *info)
{
    g_autofree char *library = g_strconcat(name, "_libretro.so", NULL);
    g_autofree char *info_file = g_strconcat(name, "_libretro.info", NULL);
    scratch_put(library, "");
    scratch_put(info_file, info);
}

static void assert_is(struct lr_core *core, const char *name)
{
    assert_non_null(core);
    assert_string_equal(core->name, name);
    lr_core_free(core);
}

static void test_the_preferred_core_comes_first(void **state)
{
    install("another", "supported_extensions = \"gb|GBX\"\n");
    install("mgba", "supported_extensions = \"gb|gba\"\n");
    install("gambatte", "");
    assert_is(lr_core_for("gb", "a.gb", NULL), "gambatte");
    assert_is(lr_core_for("gba", "a.gba", NULL), "mgba");
    assert_is(lr_core_for("gbx", "a.gbx", NULL), "another");
}

static void test_the_console_is_not_guessed(void **state)
{
    install("one", "supported_extensions = \"xa|xb\"\nsystemid = \"first\"\n");
    install("two", "supported_extensions = \"xa\"\nsystemid = \"first\"\n");
    install("three", "supported_extensions = \"xb\"\nsystemid = \"second\"\n");
    assert_is(lr_core_for("xa", "a.xa", NULL), "one");
    struct emu_error err;
    assert_null(lr_core_for("xb", "a.xb", &err));
    assert_non_null(strstr(err.text, "--core one of: one, three"));
}

static void test_names_as_people_type_them(void **state)
{
    install("big_core_fast", "");
    static const char *const names[] = {"big_core_fast", "Big-Core", "big_core_fast_libretro",
                                        "big_core_fast_libretro.so"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        assert_is(lr_core_named(names[i], NULL), "big_core_fast");
    assert_true(!lr_core_named("big_c", NULL) && !lr_core_named("", NULL));
}

static void test_one_regions_bios_is_enough(void **state)
{
    install("disc", "firmware_count = 3\nfirmware0_path = jp.bin\nfirmware0_opt = false\n"
                    "firmware1_path = us.bin\nfirmware1_opt = false\n"
                    "firmware2_path = extra.bin\nfirmware2_opt = true\n");
    scratch_put("extra.bin", "");
    g_autoptr(lr_core) core = lr_core_named("disc", NULL);
    struct emu_error err;
    assert_false(lr_core_has_bios(core, "cue", ".", &err));
    assert_non_null(strstr(err.text, "jp.bin or us.bin;"));
    scratch_put("us.bin", "");
    assert_true(lr_core_has_bios(core, "cue", ".", NULL));
    assert_false(lr_core_refused(core, "a.cue", ".", false, NULL, &err));
    assert_true(strstr(err.text, "jp.bin") && !strstr(err.text, "us.bin"));
}

int main(void)
{
    g_setenv("LIBRETRO_DIRECTORY", ".", TRUE);
    const struct CMUnitTest tests[] = {
        scratch_test(test_the_preferred_core_comes_first),
        scratch_test(test_the_console_is_not_guessed),
        scratch_test(test_names_as_people_type_them),
        scratch_test(test_one_regions_bios_is_enough),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
