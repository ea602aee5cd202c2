/* The sampler, watches and freezes, on fake back ends that keep none, some or all of the list. */
#include "fake.h"
#include "features/live/freeze.h"
#include "features/live/watch.h"

#include <string.h>

#define A FAKE_FREE
#define B (FAKE_FREE + 1)
#define POINTER (FAKE_FREE + 0x10)
#define BEHIND "u8@[0xC110]"

static struct watch *watch_on(const char *text)
{
    g_autoptr(GArray) values = value_list_parse(text, NULL);
    struct watch *watch = watch_open(fake.session, values, NULL, NULL, NULL);
    g_assert_nonnull(watch);
    return watch;
}

static void expect_line(struct watch *watch, const char *values)
{
    fake_settle();
    FAKE_AWAIT(watch_has_line(watch));
    g_autofree char *line = watch_take(watch);
    g_assert_cmpstr(g_strchomp(strchr(line, '\t') + 1), ==, values);
}

static void point_at(unsigned address)
{
    FAKE_AT(POINTER) = (uint8_t)address;
    FAKE_AT(POINTER + 1) = (uint8_t)(address >> 8);
}

/* What the next frame finds at `address` after the game has put `poked` there. */
static unsigned after_poking(unsigned address, uint8_t poked)
{
    fake_settle();
    FAKE_AT(address) = poked;
    fake_settle();
    fake_run_frame();
    return FAKE_AT(address);
}

static void hold(const char *value, const char *text)
{
    g_assert_true(freeze_hold(fake.session, value, text, NULL));
}

static bool hold_job(struct fake_job *job)
{
    return freeze_hold(fake.session, job->value, job->text, &job->err);
}

static bool release_job(struct fake_job *job)
{
    return freeze_release(fake.session, job->value, &job->err);
}

static void a_watch_gives_each_change_and_makes_up_no_value(void)
{
    point_at(B);
    FAKE_AT(B) = 5;
    struct watch *watch = watch_on("u8@0xC000," BEHIND);
    expect_line(watch, "0\t5");
    fake_run_frame();
    expect_line(watch, "1\t5");
    point_at(0);
    expect_line(watch, "1\t?");
    point_at(A);
    expect_line(watch, "1\t0");
    fake_load(NULL);
    expect_line(watch, "?\t?");
    fake_load("second");
    expect_line(watch, "0\t?");
    fake_settle();
    g_assert_false(watch_has_line(watch));
    watch_close(watch);
}

static void a_back_end_that_samples_reports_every_frame_with_no_transfer(void)
{
    struct watch *watch = watch_on("u8@0xC000");
    expect_line(watch, "0");
    unsigned transfers = fake.transfers.passed;
    for (int frame = 1; frame <= 3; frame++)
        fake_run_frame();
    expect_line(watch, "1");
    expect_line(watch, "2");
    expect_line(watch, "3");
    g_assert_cmpuint(fake.transfers.passed, ==, transfers);
    watch_close(watch);
}

static void a_watch_can_close_during_an_exchange_and_then_nothing_is_sent(void)
{
    struct watch *closing = watch_on("u8@0xC100");
    struct watch *staying = watch_on("u8@0xC100");
    expect_line(staying, "0");
    fake.transfers.shut = true;
    FAKE_AWAIT(fake.transfers.waiting == 1);
    watch_close(closing);
    FAKE_AT(A) = 3;
    fake_open(&fake.transfers);
    expect_line(staying, "3");

    watch_close(staying);
    fake_settle();
    unsigned transfers = fake.transfers.passed;
    fake_settle();
    g_assert_cmpuint(fake.transfers.passed, ==, transfers);
}

static void a_freeze_holds_until_it_is_released(void)
{
    point_at(B);
    hold("u8@0xC100", "9");
    hold(BEHIND, "8");
    hold("bit7@0xC102", "1");
    g_assert_true(FAKE_AT(A) == 9 && FAKE_AT(B) == 8);
    g_assert_cmpuint(after_poking(A, 0), ==, 9);
    g_assert_cmpuint(after_poking(B, 0), ==, 8);
    g_assert_cmpuint(after_poking(A + 2, 0x05), ==, 0x85);

    point_at(A + 3);
    g_assert_cmpuint(after_poking(A + 3, 0), ==, 8);
    g_assert_cmpuint(after_poking(B, 0), ==, 0);
    g_assert_true(freeze_release(fake.session, "u8@0xC100", NULL));
    g_assert_cmpuint(after_poking(A, 1), ==, 1);
}

static void freezes_outlive_a_restart_and_never_reach_another_game(void)
{
    hold("u8@0xC100", "9");
    fake_load("first");
    g_assert_cmpuint(after_poking(A, 0), ==, 9);
    fake_load("second");
    fake_settle();
    fake_run_frame();
    g_assert_true(FAKE_AT(A) == 0 && freeze_list(fake.session)->len == 0);
}

static void freezes_end_with_a_closing_that_only_another_request_saw(void)
{
    hold("u8@0xC100", "9");
    fake_load(NULL);
    g_assert_null(session_game(fake.session, NULL));
    fake_load("first");
    fake_settle();
    fake_run_frame();
    g_assert_true(FAKE_AT(A) == 0 && freeze_list(fake.session)->len == 0);
}

/* Read-ahead is dropped whenever this count moves. */
static void a_standing_freeze_is_no_change(void)
{
    point_at(B);
    hold("u8@0xC100", "9");
    hold(BEHIND, "8");
    uint64_t changes = emu_changes(fake.session->emu);
    g_assert_cmpuint(after_poking(A, 0), ==, 9);
    g_assert_cmpuint(emu_changes(fake.session->emu), ==, changes);
}

static void a_release_waits_for_the_write_under_way(void)
{
    struct fake_job job = {release_job, "u8@0xC100"};
    hold(job.value, "9");
    fake.transfers.shut = true;
    FAKE_AWAIT(fake.transfers.waiting == 1);
    fake_start(&job);
    fake_settle();
    g_assert_false(job.done);
    fake_open(&fake.transfers);
    FAKE_AWAIT(job.done);
    g_assert_true(job.ok);
    FAKE_AT(A) = 1;
    fake_settle();
    fake_run_frame();
    g_assert_cmpuint(FAKE_AT(A), ==, 1);
}

/* Starts `job`, and lets it get as far as waiting for the back end to take its list. */
static void start_up_to_its_list(struct fake_job *job)
{
    fake.lists.shut = true;
    fake_start(job);
    fake_settle();
    g_assert_true(!job->done && fake.lists.waiting == 1);
}

static void a_freeze_that_fails_gives_way_to_the_one_it_replaced(void)
{
    point_at(B);
    hold(BEHIND, "8");
    struct fake_job jobs[] = {{hold_job, BEHIND, "7"}, {hold_job, "bit0@0xC100", "1"}};
    for (size_t i = 0; i < G_N_ELEMENTS(jobs); i++) {
        start_up_to_its_list(&jobs[i]);
        fake.refuse_lists = UINT_MAX;
        fake_open(&fake.lists);
        FAKE_AWAIT(jobs[i].done);
        fake.refuse_lists = 0;
        g_assert_true(!jobs[i].ok && jobs[i].err.code == EMU_TIMEOUT);
        FAKE_AWAIT(after_poking(B, 0) == 8);
    }
    g_assert_cmpuint(freeze_list(fake.session)->len, ==, 1);
    g_assert_cmpstr(freeze_find(fake.session, BEHIND, NULL)->text, ==, "8");
    g_assert_cmpuint(after_poking(A, 0), ==, 0);
}

static void a_freeze_cancelled_at_any_wait_is_either_held_or_not(void)
{
    bool finished = false;
    for (unsigned turns = 0; !finished; turns++) {
        struct fake_job job = {hold_job, "bit0@0xC100", "1"};
        fake_start(&job);
        for (unsigned turn = 0; turn < turns && !job.done; turn++)
            task_sleep(fake.loop, 0, NULL);
        finished = job.done;
        if (!finished)
            task_cancel(job.task);
        FAKE_AWAIT(job.done);
        g_assert_false(fake.paused);
        g_assert_cmpuint(after_poking(A, 0), ==, job.ok);
        g_assert_cmpint(freeze_release(fake.session, job.value, NULL), ==, job.ok);
    }
}

static void changing_one_freeze_never_drops_one_behind_a_pointer(void)
{
    point_at(B);
    hold(BEHIND, "8");
    struct fake_job jobs[] = {{hold_job, "u8@0xC100", "9"}, {release_job, "u8@0xC100"}};
    for (size_t i = 0; i < G_N_ELEMENTS(jobs); i++) {
        fake_start(&jobs[i]);
        for (unsigned turn = 0; turn < 100 || !jobs[i].done; turn++) {
            FAKE_AT(B) = 0;
            fake_run_frame();
            g_assert_cmpuint(FAKE_AT(B), ==, 8);
            task_sleep(fake.loop, 0, NULL);
        }
        g_assert_true(jobs[i].ok);
    }
}

static void on_kinds(void **test, enum emu_keeps first, enum emu_keeps last)
{
    for (enum emu_keeps keeps = first; keeps <= last; keeps++)
        fake_test((struct fake_kind){.keeps = keeps}, test);
}

static void on_all(void **test)
{
    on_kinds(test, EMU_KEEPS_NOTHING, EMU_KEEPS_ALL);
}

static void sampled_by_us(void **test)
{
    on_kinds(test, EMU_KEEPS_NOTHING, EMU_KEEPS_FREEZES);
}

static void frozen_by_it(void **test)
{
    on_kinds(test, EMU_KEEPS_FREEZES, EMU_KEEPS_ALL);
}

static void sampled_by_it(void **test)
{
    on_kinds(test, EMU_KEEPS_ALL, EMU_KEEPS_ALL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FAKE_TEST(on_all, a_watch_gives_each_change_and_makes_up_no_value),
        FAKE_TEST(sampled_by_it, a_back_end_that_samples_reports_every_frame_with_no_transfer),
        FAKE_TEST(sampled_by_us, a_watch_can_close_during_an_exchange_and_then_nothing_is_sent),
        FAKE_TEST(on_all, a_freeze_holds_until_it_is_released),
        FAKE_TEST(on_all, freezes_outlive_a_restart_and_never_reach_another_game),
        FAKE_TEST(on_all, freezes_end_with_a_closing_that_only_another_request_saw),
        FAKE_TEST(on_all, a_standing_freeze_is_no_change),
        FAKE_TEST(sampled_by_us, a_release_waits_for_the_write_under_way),
        FAKE_TEST(frozen_by_it, a_freeze_that_fails_gives_way_to_the_one_it_replaced),
        FAKE_TEST(on_all, a_freeze_cancelled_at_any_wait_is_either_held_or_not),
        FAKE_TEST(frozen_by_it, changing_one_freeze_never_drops_one_behind_a_pointer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
