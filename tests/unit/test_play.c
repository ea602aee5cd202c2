/* Scripts and conditions, run by the library and by a back end that has the frame loop itself. */
#include "emulator/control.h"
#include "fake.h"
#include "features/live/watch.h"
#include "features/play/play.h"
#include "features/store/variables.h"

#include <ftw.h>
#include <stdio.h>

#define RIGHT 0x80
#define BUTTON_A 0x100
#define X "u8@0xC004"

static bool play(struct fake_job *job)
{
    return play_script(fake.session, job->text, &(uint32_t){0}, &job->err);
}

static bool step_until(struct fake_job *job)
{
    return play_until(fake.session, job->text, &(uint32_t){0}, &job->err);
}

static void note_row(void *log, uint32_t frame, struct binding *const *values)
{
    g_string_append_printf(log, "%u:%u/%x ", frame, values[0]->bytes[0],
                           values[1]->bytes[0] | values[1]->bytes[1] << 8);
}

static bool note_look(void *log, uint32_t frame, struct emu_error *err)
{
    g_string_append_printf(log, "look@%u ", frame);
    return true;
}

/* The rows of x and the pad, and the looks. */
static char *play_logged(const char *script, const char *until, struct play_outcome *outcome)
{
    GString *log = g_string_new(NULL);
    g_autoptr(GArray) values = value_list_parse(X ",u16@0xC002", NULL);
    struct play_request request = {
        script, until, .on_look = note_look, .trace = values, .on_row = note_row, .data = log};
    g_autoptr(play_t) checked = play_new(fake.session, &request, NULL, NULL);
    g_assert_true(checked && play_run(checked, outcome, NULL));
    g_assert_true(fake.paused && fake.pads[0] == 0);
    return g_string_free(log, FALSE);
}

static void a_run_gives_the_same_trace_wherever_the_loop_is(void)
{
    static const struct {
        const char *script, *until, *log;
        uint32_t frames;
    } rows[] = {
        {"right 2; a 1; look; right+a 50", "u8@[0xC100] increased 4",
         "0:0/0 1:1/80 2:2/80 3:2/100 look@3 4:3/180 5:4/180 ", 5},
        {"start; TAP a+b; wait 3", NULL, "0:0/0 1:0/8 3:0/0 5:0/101 7:0/0 ", 11},
        {"((right 1; - 1)2 # twice\n look) 0x2", NULL,
         "0:0/0 1:1/80 2:1/0 3:2/80 4:2/0 look@4 5:3/80 6:3/0 7:4/80 8:4/0 look@8 ", 8},
        {"(right until (" X " changed) within 5) 2; a until " X " = 2 within 0; 2:a+1:b 1", NULL,
         "0:0/0 1:1/80 2:2/80 3:2/1 ", 3},
        {"(((until " X " = 0 within 0) 1000) 1000) 1000; (look) 2", NULL, "0:0/0 look@0 look@0 ",
         0},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        struct play_outcome outcome;
        fake_load("first");
        FAKE_AT(FAKE_FREE) = FAKE_X & 0xff;
        FAKE_AT(FAKE_FREE + 1) = FAKE_X >> 8;
        g_autofree char *log = play_logged(rows[i].script, rows[i].until, &outcome);
        g_assert_cmpstr(log, ==, rows[i].log);
        g_assert_true(outcome.frames == rows[i].frames && fake.frame == rows[i].frames);
        g_assert_true(outcome.met == (rows[i].until != NULL) && fake.pads[1] == 0);
    }
}

/* Each from a new game, in which x counts the frames and 0xC100 is a null pointer. */
static void conditions_come_true_on_their_frame(void)
{
    static const struct {
        const char *text;
        int frame; /* -1 for never */
    } rows[] = {
        {"x > 2 and x != 3", 4},
        {"x = 9 or x = 1 and x = 2 or x=7", 7},
        {"(x = 9 or x = 1) AND(x > 2)", 9},
        {"not x < 5", 5},
        {"not(not x 6..8)", 6},
        {"x > five", 6},
        {"five <= u8@0xC000", 5},
        {"x == five or x increased 8", 5},
        {"x != x", -1},
        {"x > s8@0xC111", 0},
        {"not u8@[0xC100] = 1", -1},
        {"u8@[0xC100] = 0 or x = 2", 2},
        {"not (u8@[0xC100] = 0 and x < 3)", 3},
        /* Variables that are called as the language's words. */
        {"not 3", 3},
        {"not not < 4", 4},
        {"screen changed", 1},
        {"achievement 2", 2},
        {"and = 2 and or > 0", 2},
        {"five < or or five = and", 5},
        {"(x 4", 4},
        {"(f(x) = 2)", 2},
    };
    static const char *const names[] = {"x",  "not", "screen", "achievement",
                                        "or", "and", "(x",     "f(x)"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        g_assert_true(variables_define(fake.session, names[i], X, true, NULL));
    g_assert_true(variables_define(fake.session, "five", "u8@0xC110", true, NULL));
    g_assert_true(emu_hold(fake.session->emu, 0, RIGHT, NULL));
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        struct emu_error err = {0};
        uint32_t frames = 0;
        fake_load("first");
        FAKE_AT(0xc110) = 5;
        FAKE_AT(0xc111) = 0xff;
        g_autofree char *text = g_strconcat(rows[i].text, " within 20", NULL);
        play_until(fake.session, text, &frames, &err);
        if (err.code != (rows[i].frame < 0 ? EMU_EXPIRED : EMU_OK) ||
            frames != (rows[i].frame < 0 ? 20 : (uint32_t)rows[i].frame))
            g_error("%s: %u frames; %s", text, frames, err.text);
    }
}

static void a_mistake_runs_no_frame_and_shows_the_form(void)
{
    static const struct {
        const char *text;
        enum emu_code code;
        const char *hint;
    } rows[] = {
        {"right 2, a 2", EMU_INVALID, "\"right 2; a 2\""},
        {"30 right", EMU_INVALID, "BUTTONS FRAMES"},
        {"30", EMU_INVALID, "\"right+a 30\""},
        {"jump 2", EMU_INVALID, "no button \"jump\""},
        {"wait", EMU_INVALID, "\"wait 10\""},
        {"wait 10 frames", EMU_INVALID, "10 is not at the end"},
        {"right wait 10", EMU_INVALID, "wait is a step of its own"},
        {"look 3", EMU_INVALID, "look is a step of its own"},
        {"a; (b 1; a 0) 2", EMU_RANGE, "line 2, step 3: the number of frames"},
        {"a; (b 1; a 1) 0", EMU_RANGE, "line 2: a group's count"},
        {"a+- 1", EMU_INVALID, "stands alone"},
        {"tap a 3", EMU_INVALID, "\"(tap a) 30\""},
        {"5:a 1", EMU_INVALID, "\"2:a 10\""},
        {"a 0", EMU_RANGE, "from 1 to 1000"},
        {"(a 1", EMU_INVALID, "line 2: a ( has no )"},
        {"a 1) 2", EMU_INVALID, "a ) has no ("},
        {"() 2", EMU_INVALID, "empty"},
        {"(a 1) x2", EMU_INVALID, "\"(a 1; - 1) 30; start\""},
        {"((a 1) 100) 10", EMU_RANGE, "at most 1000 frames"},
        {"(a until " X " = 1) 2", EMU_RANGE, "counts as its \"within\""},
        {"(((((((((((((((((a 1", EMU_TOO_BIG, "16 deep"},
        {"a until", EMU_INVALID, "a test is missing"},
        {"a until " X, EMU_INVALID, "\"lives < 3\""},
        {"a until " X " = 1 && " X " = 2", EMU_INVALID, "\"a = 3 and b < c\""},
        {"a until " X " = 1 and", EMU_INVALID, "a test is missing"},
        {"a until (" X " = 1) (" X " = 2)", EMU_INVALID, "\"and\" or \"or\" is missing"},
        {"a until " X " = 1 within 5 or " X " = 2", EMU_INVALID, "end the whole condition"},
        {"a until " X " grew", EMU_INVALID, "increased [N]"},
        {"a until " X " = 256", EMU_RANGE, "from 0 to 255"},
        {"a until " X " = 1.5", EMU_INVALID, "whole number"},
        {"a until " X " = nobody", EMU_INVALID, "nobody"},
        {"a until " X " = hex2@0xC000", EMU_INVALID, "no number"},
        {"a until nobody = 1", EMU_NOT_FOUND, "nobody"},
        {"a until u8@0x1000 = 1", EMU_UNMAPPED, "0x1000"},
        {"a until (((((((((((((((((" X " = 1", EMU_TOO_BIG, "16 deep"},
        {"a until screen still", EMU_INVALID, "\"screen still 30\""},
        {"a until screen still 3", EMU_UNSUPPORTED, "built-in emulator"},
        {"a until achievement nothing", EMU_NOT_FOUND, "nothing"},
    };
    fake_load("with no variables");
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autofree char *text = g_strconcat("right 1\n", rows[i].text, NULL);
        struct fake_job job = {.text = text};
        if (play(&job) || job.err.code != rows[i].code || !strstr(job.err.text, rows[i].hint))
            g_error("%s: %d, %s", rows[i].text, job.err.code, job.err.text);
        g_assert_true(fake.frame == 0 && !fake.paused);
    }
}

static void a_step_that_runs_out_is_named(void)
{
    struct emu_error err;
    uint32_t frames = 0;
    g_assert_false(play_script(
        fake.session, "a 1; (right until " X " = 2 within 3; right 1) 2; b 9", &frames, &err));
    g_assert_cmpstr(err.text, ==,
                    "line 1, step 2 (\"right until " X " = 2 within 3\"), round 2: the condition "
                    "did not come true in 3 frames");
    g_assert_true(err.code == EMU_EXPIRED && frames == 7 && fake.frame == 7 && fake.pads[0] == 0);
}

static bool outlast_the_play(void *data, uint32_t frame, struct emu_error *err)
{
    return task_sleep(fake.loop, *(int64_t *)data, err);
}

static void a_play_stops_when_its_time_is_over(void)
{
    struct play_outcome outcome;
    struct play_request request = {"look; right 5", .duration = MILLISECONDS,
                                   .on_look = outlast_the_play, .data = &request.duration};
    g_autoptr(play_t) checked = play_new(fake.session, &request, NULL, NULL);
    g_assert_true(play_looks(checked) == 1 && play_run(checked, &outcome, NULL));
    g_assert_true(outcome.out_of_time && !outcome.met && outcome.frames == 0 && fake.frame == 0);
    g_assert_cmpstr(outcome.where, ==, "line 1, step 2 (\"right 5\"), after 0 frames");
}

static void a_trace_sees_steps_and_writes(void)
{
    g_autoptr(GArray) values = value_list_parse(X, NULL);
    g_autoptr(GString) lines = g_string_new(NULL);
    struct watch *trace = trace_open(fake.session, values, NULL, NULL, NULL);
    struct emu *emu = fake.session->emu;
    g_assert_true(emu_step(emu, 5, NULL) && emu_hold(emu, 0, RIGHT, NULL));
    g_assert_true(emu_step(emu, 2, NULL));
    struct emu_span x = {
        .space = EMU_SPACE_MEM, .address = FAKE_X, .length = 1, .data = &(uint8_t){0x32}};
    g_assert_true(emu_write(emu, &x, NULL));
    g_assert_true(emu_step(emu, 1, NULL));
    while (watch_has_line(trace)) {
        g_autofree char *line = watch_take(trace);
        g_string_append(lines, line);
    }
    g_assert_cmpstr(lines->str, ==, "0\t0\n6\t1\n7\t2\n7\t50\n8\t51\n");
    watch_close(trace);
}

static void a_condition_alone_leaves_the_pad_and_can_expire(void)
{
    static const struct {
        const char *text;
        enum emu_code code;
        uint64_t frame;
    } rows[] = {
        {"u8@0xC004 = 3", EMU_OK, 3},
        {"u8@0xC004 = 3", EMU_OK, 3},
        {"u8@0xC004 decreased within 4", EMU_EXPIRED, 7},
        {"u8@[0xC100] = 0 within 2", EMU_EXPIRED, 9},
        {"u8@0x1000 = 0", EMU_UNMAPPED, 9},
        {"u8@0xC004 = 0 within 1001", EMU_RANGE, 9},
    };
    g_assert_true(emu_hold(fake.session->emu, 0, RIGHT, NULL));
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        struct fake_job job = {.text = rows[i].text};
        g_assert_cmpint(step_until(&job), ==, rows[i].code == EMU_OK);
        g_assert_cmpint(job.err.code, ==, rows[i].code);
        g_assert_true(fake.frame == rows[i].frame && fake.pads[0] == RIGHT);
    }
}

static void a_condition_is_never_judged_on_another_game(void)
{
    struct emu_error err;
    struct play_outcome outcome;
    struct play_request request = {.until = X " = 0"};
    g_autoptr(play_t) checked = play_new(fake.session, &request, NULL, NULL);
    fake_load("second");
    g_assert_false(play_run(checked, &outcome, &err));
    g_assert_true(err.code == EMU_NO_GAME && fake.frame == 0);
}

static void a_script_takes_one_step_a_line(void)
{
    g_assert_true(play(&(struct fake_job){.text = "right 30; - 20"}));
    g_assert_true(fake.frame == 50 && FAKE_AT(FAKE_X) == 30);
    g_assert_true(fake.steps.passed == 2 && fake.transfers.passed == 0);
}

static void scripts_take_turns_and_a_cancelled_one_lets_go(void)
{
    struct fake_job first = {play, .text = "a 5; a 5"};
    struct fake_job second = {play, .text = "right 3"};
    fake.steps.shut = true;
    fake_start(&first);
    fake_start(&second);
    fake_settle();
    g_assert_true(fake.steps.waiting == 1 && fake.pads[0] == BUTTON_A);

    task_cancel(first.task);
    FAKE_AWAIT(first.done);
    g_assert_true(first.err.code == EMU_INTERRUPTED && fake.pads[0] != BUTTON_A);
    fake_open(&fake.steps);
    FAKE_AWAIT(second.done);
    g_assert_true(second.ok && fake.frame == 3 && FAKE_AT(FAKE_X) == 3 && fake.pads[0] == 0);
}

static void run_by_us(void **test)
{
    fake_test((struct fake_kind){0}, test);
}

static void run_by_either(void **test)
{
    run_by_us(test);
    fake_test((struct fake_kind){.runs = true, .keeps = EMU_KEEPS_ALL}, test);
    assert_int_equal(fake.steps.passed, 0);
}

static int remove_entry(const char *path, const struct stat *info, int kind, struct FTW *walk)
{
    return remove(path);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FAKE_TEST(run_by_either, a_run_gives_the_same_trace_wherever_the_loop_is),
        FAKE_TEST(run_by_either, conditions_come_true_on_their_frame),
        FAKE_TEST(run_by_either, a_mistake_runs_no_frame_and_shows_the_form),
        FAKE_TEST(run_by_either, a_step_that_runs_out_is_named),
        FAKE_TEST(run_by_either, a_play_stops_when_its_time_is_over),
        FAKE_TEST(run_by_us, a_trace_sees_steps_and_writes),
        FAKE_TEST(run_by_either, a_condition_alone_leaves_the_pad_and_can_expire),
        FAKE_TEST(run_by_either, a_condition_is_never_judged_on_another_game),
        FAKE_TEST(run_by_us, a_script_takes_one_step_a_line),
        FAKE_TEST(run_by_us, scripts_take_turns_and_a_cancelled_one_lets_go),
    };
    g_autofree char *store = g_dir_make_tmp("emufs-unit-XXXXXX", NULL);
    g_setenv("XDG_STATE_HOME", store, TRUE);
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    nftw(store, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    return failed;
}
