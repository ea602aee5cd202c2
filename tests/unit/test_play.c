/* Scripts and conditions, run by the library and by a back end that has the frame loop itself. */
#include "emulator/control.h"
#include "fake.h"
#include "features/play/script.h"
#include "features/play/until.h"

#define RIGHT 0x80
#define BUTTON_A 0x100

static bool play(struct fake_job *job)
{
    g_autoptr(GArray) script = script_parse(job->text, 1000, NULL);
    struct run run = script_as_run(script, 0);
    return emu_run(fake.session->emu, EMU_ANY_GENERATION, &run, &job->err);
}

static bool step_until(struct fake_job *job)
{
    uint32_t frames = 0;
    g_autoptr(until_t) until = until_parse(fake.session, job->text, &job->err);
    return until && until_step(until, &frames, &job->err);
}

static bool note_frame(struct run *run, struct emu_error *err)
{
    const struct binding *x = run->probes->pdata[0];
    g_string_append_printf(run->data, "%u:%u/%x ", run->frames, x->bytes[0],
                           FAKE_AT(FAKE_PAD) | FAKE_AT(FAKE_PAD + 1) << 8);
    return true;
}

static void a_run_gives_the_same_trace_wherever_the_loop_is(void)
{
    FAKE_AT(FAKE_FREE) = FAKE_X & 0xff;
    FAKE_AT(FAKE_FREE + 1) = FAKE_X >> 8;
    g_autoptr(GString) trace = g_string_new(NULL);
    g_autoptr(GArray) script = script_parse("right 2; a 1; right+a 50", 1000, NULL);
    g_autoptr(until_t) until = until_parse(fake.session, "u8@[0xC100] increased 4", NULL);
    struct run run = script_as_run(script, 0);
    run.trace = note_frame;
    run.data = trace;
    g_assert_true(until_run(until, &run, NULL));
    g_assert_cmpstr(trace->str, ==, "0:0/0 1:1/80 2:2/80 3:2/100 4:3/180 5:4/180 ");
    g_assert_true(run.stopped && run.frames == 5 && fake.frame == 5);
    g_assert_true(fake.paused && fake.pads[0] == 0);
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
    uint32_t frames = 0;
    g_autoptr(until_t) until = until_parse(fake.session, "u8@0xC004 = 0", NULL);
    fake_load("second");
    g_assert_false(until_step(until, &frames, &err));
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
    fake_test((struct fake_kind){.runs = true}, test);
    assert_int_equal(fake.steps.passed, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FAKE_TEST(run_by_either, a_run_gives_the_same_trace_wherever_the_loop_is),
        FAKE_TEST(run_by_either, a_condition_alone_leaves_the_pad_and_can_expire),
        FAKE_TEST(run_by_either, a_condition_is_never_judged_on_another_game),
        FAKE_TEST(run_by_us, a_script_takes_one_step_a_line),
        FAKE_TEST(run_by_us, scripts_take_turns_and_a_cancelled_one_lets_go),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
