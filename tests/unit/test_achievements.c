/* The judge of achievements on an array, and the reader of sets. */
#include "model/achievements/judge.h"
#include "model/achievements/set_file.h"
#include "model/achievements/syntax.h"
#include "unit.h"

#include <float.h>
#include <math.h>
#include <string.h>

#define SIZE 256

struct world {
    struct judge *judge;
    uint8_t memory[SIZE];
    GString *events;
};

static bool find(void *data, const struct sight_range *range, uint32_t offset,
                 struct sight_stretch *stretch)
{
    *stretch = (struct sight_stretch){((struct world *)data)->memory, 0, SIZE};
    return true;
}

static void on_event(void *data, const char *line)
{
    g_string_append(((struct world *)data)->events, line);
}

static cJSON *ask(const struct world *world, const char *text)
{
    g_autoptr(cJSON) request = cJSON_Parse(text);
    cJSON *reply = judge_ask(world->judge, request, NULL);
    assert_non_null(reply);
    judge_arm(world->judge);
    return reply;
}

static void start(struct world *world, const char *kind, const char *text, uint32_t flip)
{
    struct sight_range range = {.size = SIZE, .flip = flip};
    g_autofree char *ranges = g_base64_encode((const uint8_t *)&range, sizeof range);
    g_autofree char *request = g_strdup_printf(
        "{\"do\":\"take\",\"ranges\":\"%s\",\"rules\":[{\"key\":\"x\",\"name\":\"x\","
        "\"kind\":\"%s\",\"text\":\"%s\"}]}",
        ranges, kind, text);
    world->events = g_string_new(NULL);
    world->judge = judge_new(find, on_event, world);
    cJSON_Delete(ask(world, request));
    assert_int_equal(judge_status(world->judge)->rules, 1);
}

static void run(const struct world *world, unsigned frames)
{
    for (unsigned i = 0; i < frames; i++) {
        judge_status(world->judge)->frame++;
        judge_frame(world->judge);
    }
}

static void finish(struct world *world, const char *events)
{
    if (events)
        assert_string_equal(world->events->str, events);
    judge_free(world->judge);
    g_string_free(world->events, TRUE);
}

static void a_new_trigger_knows_the_last_frame(void **state)
{
    struct world world = {.memory = {5}};
    start(&world, "achievement", "0xH0>d0xH0.1._0xH1=1", 0);
    run(&world, 1);
    world.memory[1] = 1;
    run(&world, 1);
    world.memory[0]++;
    run(&world, 1);
    finish(&world, "1\tactive\tx\t\n3\ttriggered\tx\t\n");
}

static void swapped_bytes_are_put_in_order(void **state)
{
    struct world world = {0};
    start(&world, "achievement", "0xX1=h03040102", 1);
    run(&world, 1);
    memcpy(world.memory, (uint8_t[]){2, 0, 4, 1, 0, 3}, 6);
    run(&world, 1);
    finish(&world, "1\tactive\tx\t\n2\ttriggered\tx\t\n");
}

/* The zeros of the frames in between would give hits, and then a rise. */
static void a_pointer_that_leads_nowhere_counts_for_nothing(void **state)
{
    struct world world = {.memory = {[0] = 16, [16] = 7}};
    start(&world, "achievement", "SI:0x 0_0xH0=0.2.SI:0x 0_0xH0>d0xH0", 0);
    run(&world, 1);
    world.memory[1] = 1;
    run(&world, 3);
    world.memory[1] = 0;
    run(&world, 2);
    world.memory[16]++;
    run(&world, 1);
    finish(&world, "1\tactive\tx\t\n2\tdisabled\tx\t0x110\n5\tactive\tx\t\n7\ttriggered\tx\t\n");
}

static char *answer_to(const struct world *world, const char *text)
{
    g_autoptr(cJSON) reply = ask(world, text);
    return json_print(reply);
}

/* As a named state that is loaded, and then an emulator whose memory has to be fetched. */
static void trouble(const struct world *world)
{
    g_autofree char *progress = answer_to(world, "{\"do\":\"save\"}");
    g_autofree char *restore = g_strdup_printf("{\"do\":\"restore\",\"progress\":%s}", progress);
    size_t announced = world->events->len;
    judge_restart(world->judge);
    judge_arm(world->judge);
    /* Arming says if memory as it is now disables the rule. */
    g_string_truncate(world->events, announced);
    cJSON_Delete(ask(world, restore));
    judge_rehearse(world->judge, true);
}

static void assert_same_answer(const struct world *one, const struct world *other, const char *text)
{
    g_autofree char *first = answer_to(one, text);
    g_autofree char *second = answer_to(other, text);
    assert_string_equal(first, second);
}

static void rehearsals_and_saving_change_nothing(void **state)
{
    /* A pointer times 63 leads nowhere when it is 5. */
    static const char *const rules[][2] = {
        {"achievement", "I:0xH0&3_0xH4>d0xH4.9._R:0xH1=0.7._P:0xH2=1_I:d0xH0&3_p0xH4!=2"},
        {"leaderboard", "STA:I:0xH0&3_0xH4=1.2.::CAN:0xH1=0.9.::SUB:0xH2>d0xH2::"
                        "VAL:I:0xH3&3_M:0xH4>d0xH4"},
        {"achievement", "Z:0xH1=0_M:0xH2<4.9._T:0xH3=1SP:0xH4=0_R:0xH5=0.4.SI:0xH0*63_0xH0=d0xH1"},
        {"leaderboard", "STA:0xH0=1::CAN:I:0xH1*63_0xH0=5::SUB:0xH2=0::"
                        "VAL:M:0xH3=1$P:0xH4=0_I:0xH5_M:0xH0>d0xH0::PRO:P:0xH6=0_M:0xH7>1"},
    };
    unsigned eventful = 0;
    for (unsigned seed = 0; seed < 40; seed++) {
        const char *const *rule = rules[seed % G_N_ELEMENTS(rules)];
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        struct world plain = {0};
        struct world troubled = {0};
        start(&plain, rule[0], rule[1], 0);
        start(&troubled, rule[0], rule[1], 0);
        for (unsigned frame = 0; frame < 200; frame++) {
            for (unsigned i = 0; i < 8; i++)
                plain.memory[i] = troubled.memory[i] = (uint8_t)g_rand_int_range(random, 0, 6);
            trouble(&troubled);
            judge_rehearse(troubled.judge, true);
            assert_same_answer(&plain, &troubled, "{\"do\":\"describe\",\"name\":\"x\"}");
            run(&plain, 1);
            run(&troubled, 1);
        }
        eventful += strchr(plain.events->str, '\n') < strrchr(plain.events->str, '\n');
        finish(&troubled, plain.events->str);
        finish(&plain, NULL);
    }
    /* Agreeing on the first event alone would prove nothing. */
    assert_true(eventful > 30);
}

static void assert_answer_has(const struct world *world, const char *request, const char *key,
                              const char *text)
{
    g_autoptr(cJSON) reply = ask(world, request);
    assert_string_equal(json_string(reply, key), text);
}

static void a_reset_after_a_load_is_announced(void **state)
{
    struct world world = {0};
    start(&world, "achievement", "1=1.9._R:0xH0=1", 0);
    run(&world, 2);
    trouble(&world);
    world.memory[0] = 1;
    run(&world, 1);
    finish(&world, "1\tactive\tx\t\n3\treset\tx\t\n");
}

static void every_part_of_a_leaderboard_is_kept(void **state)
{
    struct world world = {0};
    start(&world, "leaderboard", "STA:0xH0=1::CAN:0=1::SUB:0xH0=2::VAL:M:0=1$M:1=1::PRO:M:1=1", 0);
    run(&world, 1);
    world.memory[0] = 1;
    run(&world, 3);
    trouble(&world);
    assert_answer_has(&world, "{\"do\":\"describe\",\"name\":\"x\"}", "value", "3");
    run(&world, 2);
    assert_answer_has(&world, "{\"do\":\"describe\",\"name\":\"x\"}", "value", "5");
    finish(&world, NULL);

    world = (struct world){0};
    start(&world, "leaderboard", "STA:0xH0=1::CAN:0=1::SUB:0xH0=2::VAL:M:0=1$M:1=1", 0);
    run(&world, 1);
    world.memory[0] = 1;
    run(&world, 3);
    trouble(&world);
    world.memory[0] = 2;
    run(&world, 1);
    finish(&world, "1\tactive\tx\t\n2\tstarted\tx\t1\n5\tsubmitted\tx\t4\n");
}

/* It counts the frames in which the byte behind a pointer is zero. */
static void a_macro_counts_only_real_frames(void **state)
{
    struct world world = {.memory = {16}};
    start(&world, "presence", "Display:\\n@Number(M:0=1$I:0x 0_M:0xH0=0)", 0);
    run(&world, 3);
    trouble(&world);
    world.memory[1] = 1;
    run(&world, 5);
    world.memory[1] = 0;
    run(&world, 1);
    assert_answer_has(&world, "{\"do\":\"presence\"}", "text", "4");
    finish(&world, NULL);
}

/* NAN if it is not known. */
static double shown(float number)
{
    struct world world = {0};
    memcpy(world.memory, &number, sizeof number);
    start(&world, "achievement", "fF0>f1.5", 0);
    g_autoptr(cJSON) reply = ask(&world, "{\"do\":\"describe\",\"name\":\"x\"}");
    finish(&world, NULL);
    return cJSON_GetNumberValue(
        json_get(json_get(json_get(reply, "conditions")->child, "left"), "value"));
}

static void a_float_is_shown_as_it_is(void **state)
{
    static const double numbers[] = {0,         -0.0,  0.1,     -1.5,         0.0001,
                                     3000000.5, -1e12, 1.5e-29, 3.4028235e38, 16777215};
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        assert_true(shown((float)numbers[i]) == numbers[i]);
    assert_true(isnan(shown(NAN)) && isnan(shown(-INFINITY)) && isnan(shown(FLT_MIN)));
}

static void a_masked_pointer_gives_the_address(void **state)
{
    struct world world = {.memory = {0xf4, [0x16] = 9}};
    start(&world, "achievement", "I:0xH0&h1f_0xH2=1", 0);
    g_autoptr(cJSON) reply = ask(&world, "{\"do\":\"describe\",\"name\":\"x\"}");
    const cJSON *left = json_get(json_get(reply, "conditions")->child->next, "left");
    assert_int_equal(json_get(left, "address")->valueint, 0x16);
    assert_int_equal(json_get(left, "value")->valueint, 9);
    finish(&world, NULL);
}

static void a_leaderboard_is_achieved_for_one_frame(void **state)
{
    struct world world = {0};
    bool met = false;
    start(&world, "leaderboard", "STA:0xH0=1::CAN:0=1::SUB:1=1::VAL:0xH0", 0);
    run(&world, 1);
    world.memory[0] = 1;
    run(&world, 1);
    assert_true(judge_achieved(world.judge, "x", &met, NULL) && met);
    run(&world, 1);
    assert_true(judge_achieved(world.judge, "x", &met, NULL) && !met);
    finish(&world, "1\tactive\tx\t\n2\tsubmitted\tx\t1\n");
}

static void damaged_progress_starts_afresh(void **state)
{
    struct world world = {0};
    start(&world, "achievement", "1=1.3.", 0);
    run(&world, 2);
    g_autoptr(cJSON) saved = ask(&world, "{\"do\":\"save\"}");
    json_get(json_get(saved, "rules")->child, "rcheevos")->valuestring[40] = '\0';
    g_autofree char *progress = json_print(saved);
    g_autofree char *restore = g_strdup_printf("{\"do\":\"restore\",\"progress\":%s}", progress);
    cJSON_Delete(ask(&world, restore));
    run(&world, 3);
    finish(&world, "1\tactive\tx\t\n3\tactive\tx\t\n5\ttriggered\tx\t\n");
}

static void newer_syntax_is_taken_or_named(void **state)
{
    static const char *const newer[][2] = {{"K:0xH1_{recall}=1", "{recall}"},
                                           {"A:0xH1%2_0=1", "% operator"},
                                           {"A:0xH1+2_0=1", "+ and -"},
                                           {"0=0_fB10=f1.5", "fB"},
                                           {"dfH10=f1.5", "fH"}};
    struct emu_error err;
    for (size_t i = 0; i < G_N_ELEMENTS(newer); i++) {
        if (!rule_check(RULE_ACHIEVEMENT, newer[i][0], &err))
            assert_true(strstr(err.text, "too old") && strstr(err.text, newer[i][1]));
    }
    assert_false(rule_check(RULE_ACHIEVEMENT, "0xHfb10=v-1_0xK10=", &err));
    assert_null(strstr(err.text, "too old"));
}

static void assert_names(const char *text, const char *names, int faults)
{
    g_autoptr(cJSON) set = set_file_parse(text, strlen(text), NULL);
    g_autoptr(GString) found = g_string_new(NULL);
    assert_non_null(set);
    for (const cJSON *rule = json_get(set, "rules")->child; rule; rule = rule->next)
        g_string_append_printf(found, "%s=%s;", json_string(rule, "id"), json_string(rule, "name"));
    assert_string_equal(found->str, names);
    assert_int_equal(cJSON_GetArraySize(json_get(set, "faults")), faults);
}

static void sets_of_each_shape_are_read(void **state)
{
    assert_names("\xef\xbb\xbf"
                 "0.030\r2: Two\r\r0:0xH1=1:Old style:x\r 5|9:\"R:0=1\":\"A\\\\B\"\r6:\"1=1\r?\r",
                 "0=Old style;5=A\\B;", 2);
    assert_names(
        "{\"PatchData\":{\"Achievements\":[{\"ID\":1,\"MemAddr\":\"1=0\",\"Title\":\"a\\tb\"},"
        "{\"ID\":2}],\"Leaderboards\":null,\"RichPresencePatch\":null}}",
        "1=a b;", 1);
    assert_names("{\"Sets\":[{\"Achievements\":[{\"ID\":1,\"MemAddr\":\"1=0\"}]},{\"Leaderboards\":"
                 "[{\"ID\":1,\"Title\":\"L\",\"Mem\":\"STA:1=0::CAN:1=0::SUB:1=0::VAL:0xH1\"}]}],"
                 "\"RichPresencePatch\":\"Display:\\r\\nHi\"}",
                 "1=1;1=L;presence=presence;", 0);
    assert_null(set_file_parse("{}", 2, NULL));
    assert_null(set_file_parse("", 0, NULL));
}

static void a_build_without_the_library_says_so(void **state)
{
    struct emu_error err;
    assert_false(rule_check(RULE_ACHIEVEMENT, "1=1", &err));
    assert_int_equal(err.code, EMU_UNSUPPORTED);
    assert_non_null(strstr(err.text, "librcheevos"));
}

int main(void)
{
    const struct CMUnitTest without[] = {cmocka_unit_test(a_build_without_the_library_says_so)};
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_new_trigger_knows_the_last_frame),
        cmocka_unit_test(swapped_bytes_are_put_in_order),
        cmocka_unit_test(a_pointer_that_leads_nowhere_counts_for_nothing),
        cmocka_unit_test(rehearsals_and_saving_change_nothing),
        cmocka_unit_test(a_reset_after_a_load_is_announced),
        cmocka_unit_test(every_part_of_a_leaderboard_is_kept),
        cmocka_unit_test(a_macro_counts_only_real_frames),
        cmocka_unit_test(a_float_is_shown_as_it_is),
        cmocka_unit_test(a_masked_pointer_gives_the_address),
        cmocka_unit_test(a_leaderboard_is_achieved_for_one_frame),
        cmocka_unit_test(damaged_progress_starts_afresh),
        cmocka_unit_test(newer_syntax_is_taken_or_named),
        cmocka_unit_test(sets_of_each_shape_are_read),
    };
    if (!rule_require_library(NULL))
        return cmocka_run_group_tests(without, NULL, NULL);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
