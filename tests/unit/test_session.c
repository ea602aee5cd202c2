/* Following the game from one generation to the next, on the fake back end. */
#include "emulator/control.h"
#include "fake.h"
#include "features/live/value_io.h"
#include "features/live/watch.h"
#include "features/search/snapshot_store.h"

static bool write_value(struct fake_job *job)
{
    g_autoptr(GArray) values = value_list_parse(job->value, NULL);
    return values_write(fake.session, values, &job->text, &job->err);
}

static bool find_game(struct fake_job *job)
{
    g_autoptr(game_t) game = session_game(fake.session, &job->err);
    return game != NULL;
}

static unsigned read_byte(const char *value)
{
    g_autoptr(GArray) values = value_list_parse(value, NULL);
    g_autoptr(GPtrArray) read = values_read(fake.session, values, NULL);
    g_assert_nonnull(read);
    return ((struct binding *)read->pdata[0])->bytes[0];
}

static void a_game_lasts_as_long_as_its_generation(void)
{
    g_autoptr(game_t) first = session_game(fake.session, NULL);
    unsigned transfers = fake.transfers.passed;
    g_autoptr(game_t) same = session_game(fake.session, NULL);
    g_assert_true(first && same == first);
    g_assert_cmpuint(fake.transfers.passed, ==, transfers);

    /* The same ROM, with no time between. */
    fake_load("first");
    FAKE_AT(FAKE_FREE) = 7;
    g_assert_cmpuint(read_byte("u8@wram:0x100"), ==, 7);
    g_autoptr(game_t) next = session_game(fake.session, NULL);
    g_assert_true(first->stale && !next->stale);

    struct emu_error err;
    fake_load(NULL);
    g_assert_null(session_game(fake.session, &err));
    g_assert_cmpint(err.code, ==, EMU_NO_GAME);
}

static bool fail_to_read(struct game *game, void *data, struct emu_error *err)
{
    return emu_fail(err, EMU_UNMAPPED, "nothing is there");
}

static void a_caller_need_not_ask_for_the_cause(void)
{
    g_autoptr(GArray) values = value_list_parse("u8@0xC100,u8@[0xC100]", NULL);
    g_assert_null(values_read(fake.session, values, NULL));
    g_assert_false(values_write(fake.session, values, (const char *const[]){"1", "x"}, NULL));
    g_assert_null(snapshot_store_open(fake.session, "never-taken", NULL));
    g_assert_false(session_read(fake.session, fail_to_read, NULL, NULL));
    fake_load(NULL);
    g_assert_false(session_read(fake.session, fail_to_read, NULL, NULL));
}

static void a_write_never_lands_in_the_next_game(void)
{
    struct fake_job job = {write_value, "u8@0xC100", "9"};
    g_assert_cmpuint(read_byte(job.value), ==, 0);
    fake.transfers.shut = true;
    fake_start(&job);
    FAKE_AWAIT(fake.transfers.waiting == 1);
    fake_load("second");
    fake_open(&fake.transfers);
    FAKE_AWAIT(job.done);
    g_assert_true(!job.ok && job.err.code == EMU_NO_GAME);
    g_assert_cmpuint(FAKE_AT(FAKE_FREE), ==, 0);
}

static void callers_share_a_probe_and_outlive_the_one_who_began_it(void)
{
    struct fake_job jobs[] = {{find_game}, {find_game}, {find_game}};
    fake.transfers.shut = true;
    for (size_t i = 0; i < G_N_ELEMENTS(jobs); i++)
        fake_start(&jobs[i]);
    FAKE_AWAIT(fake.transfers.waiting == 1);
    task_cancel(jobs[0].task);
    FAKE_AWAIT(jobs[0].done);
    fake_open(&fake.transfers);
    FAKE_AWAIT(jobs[1].done && jobs[2].done);
    g_assert_true(jobs[0].err.code == EMU_INTERRUPTED && jobs[1].ok && jobs[2].ok);
    g_assert_cmpuint(fake.statuses, ==, 2);
}

static void a_provisional_game_is_probed_again_while_a_watch_runs(void)
{
    fake.ram_is_late = true;
    g_autoptr(GArray) values = value_list_parse("u8@0xC100", NULL);
    g_autoptr(game_t) early = session_game(fake.session, NULL);
    g_assert_true(early->unconfirmed && early->map->regions->len == 0);
    fake.ram_is_late = false;

    struct watch *watch = watch_open(fake.session, values, NULL, NULL, NULL);
    FAKE_AWAIT(fake.session->game != early);
    g_assert_nonnull(map_region(fake.session->game->map, "wram", NULL));
    watch_close(watch);
}

static void a_provisional_game_that_is_unchanged_stays_the_same_game(void)
{
    fake.ram_is_late = true;
    g_autoptr(game_t) game = session_game(fake.session, NULL);
    game->probed -= 10 * SECONDS;
    g_autoptr(game_t) meanwhile = session_game(fake.session, NULL);
    FAKE_AWAIT(fake.statuses == 2 && !fake.session->prober);
    g_assert_true(meanwhile == game && fake.session->game == game);
}

static void what_a_back_end_lacks_is_named(void)
{
    struct emu *emu = fake.session->emu;
    struct emu_error errs[5];
    char *value = NULL;
    g_assert_false(emu_save(emu, 1, &errs[0]) || emu_select_slot(emu, 1, &errs[1]) ||
                   emu_reset(emu, &errs[2]) || emu_screenshot(emu, NULL, &errs[3]) ||
                   emu_message(emu, "hello", &errs[4]));
    for (size_t i = 0; i < G_N_ELEMENTS(errs); i++) {
        g_assert_cmpint(errs[i].code, ==, EMU_UNSUPPORTED);
        g_assert_true(g_str_has_prefix(errs[i].text, "The fake cannot "));
    }
    g_assert_false(emu_setting(emu, "any", &value, &errs[0]) || emu_setting_names(emu)[0]);
    g_assert_cmpint(errs[0].code, ==, EMU_NOT_FOUND);
    g_assert_false(emu_step(emu, emu_limits(emu)->frames + 1, &errs[0]));
    g_assert_cmpint(errs[0].code, ==, EMU_RANGE);
}

static void told_and_probed(void **test)
{
    fake_test((struct fake_kind){0}, test);
    fake_test((struct fake_kind){.probed = true}, test);
}

static void probed(void **test)
{
    fake_test((struct fake_kind){.probed = true}, test);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FAKE_TEST(told_and_probed, a_game_lasts_as_long_as_its_generation),
        FAKE_TEST(told_and_probed, a_caller_need_not_ask_for_the_cause),
        FAKE_TEST(told_and_probed, a_write_never_lands_in_the_next_game),
        FAKE_TEST(told_and_probed, callers_share_a_probe_and_outlive_the_one_who_began_it),
        FAKE_TEST(probed, a_provisional_game_is_probed_again_while_a_watch_runs),
        FAKE_TEST(probed, a_provisional_game_that_is_unchanged_stays_the_same_game),
        FAKE_TEST(probed, what_a_back_end_lacks_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
