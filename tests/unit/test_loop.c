/* Tasks only note what happens: a failed assertion must not jump off a task's stack. */
#include "base/loop.h"
#include "base/signals.h"
#include "unit.h"

#include <poll.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static struct loop *loop;
static GString *notes;
static struct task_event event;

static void note(enum wait_result result)
{
    static const char letters[] = {
        [WAIT_READY] = 'r', [WAIT_DEADLINE] = 'd', [WAIT_CANCELLED] = 'c'};
    g_string_append_c(notes, letters[result]);
}

static void yield(void)
{
    task_sleep(loop, 0, NULL);
}

static void run_and_expect(task_fn *script, const char *expected)
{
    g_autoptr(GString) text = notes = g_string_new(NULL);
    loop = loop_new();
    loop_run(loop, script, NULL);
    loop_free(loop);
    assert_string_equal(text->str, expected);
    assert_int_equal(event.waiting.length, 0);
}

static void waiter(void *name)
{
    note(task_event_wait(loop, &event, -1, NEVER));
    g_string_append(notes, name);
}

static void fire_at_three(void *data)
{
    task_spawn(loop, waiter, "1");
    struct task *second = task_spawn(loop, waiter, "2");
    task_spawn(loop, waiter, "3");
    yield();
    task_cancel(second);
    task_event_fire(&event);
    task_spawn(loop, waiter, "4");
    yield();
}

static void test_waiters_wake_once_in_order_and_the_rest_end_with_the_loop(void **state)
{
    run_and_expect(fire_at_three, "c2r1r3c4");
}

static void watch_a_pipe(void *data)
{
    int ends[2];
    if (pipe(ends) != 0)
        return;
    note(task_wait_fd(loop, ends[0], POLLIN, loop_now() + MILLISECONDS));
    close(ends[1]);
    note(task_wait_fd(loop, ends[0], POLLIN, NEVER));
    note(task_event_wait(loop, &event, ends[0], NEVER));
    close(ends[0]);
}

static void test_descriptors_and_deadlines(void **state)
{
    run_and_expect(watch_a_pipe, "drr");
}

static void cancel_under_shields(void *data)
{
    task_shield(loop);
    task_shield(loop);
    task_cancel(task_current(loop));
    task_unshield(loop);
    note(task_wait_fd(loop, -1, 0, loop_now() + MILLISECONDS));
    task_unshield(loop);
    note(task_wait_fd(loop, -1, 0, NEVER));
    struct emu_error err;
    if (!task_sleep(loop, 1000 * SECONDS, &err))
        g_string_append(notes, err.text);
}

static void test_shields_nest_and_only_put_cancellation_off(void **state)
{
    run_and_expect(cancel_under_shields, "dcinterrupted");
}

static void raise_term(void *data)
{
    yield();
    raise(SIGTERM);
}

static void catch_from_an_older_task(void *data)
{
    task_spawn(loop, raise_term, NULL);
    yield();
    int signals = signals_catch();
    note(task_wait_fd(loop, signals, POLLIN, loop_now() + 10 * SECONDS));
    close(signals);
}

static void test_a_signal_is_caught_in_any_task(void **state)
{
    run_and_expect(catch_from_an_older_task, "r");
}

static void await_readable(void *fd)
{
    note(task_wait_fd(loop, *(int *)fd, POLLIN, NEVER));
}

/* Three descriptors are more than poll takes under a limit of two. */
static void wait_past_the_descriptor_limit(void *data)
{
    int ends[3][2];
    struct rlimit usual;
    for (size_t i = 0; i < 3; i++) {
        if (pipe(ends[i]) != 0)
            return;
        task_spawn(loop, await_readable, &ends[i][0]);
        task_spawn(loop, await_readable, &ends[i][0]);
    }
    getrlimit(RLIMIT_NOFILE, &usual);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){2, usual.rlim_max});
    note(task_wait_fd(loop, -1, 0, loop_now() + 5 * MILLISECONDS));
    for (size_t i = 0; i < 3; i++)
        close(ends[i][1]);
    yield();
    yield();
    setrlimit(RLIMIT_NOFILE, &usual);
    for (size_t i = 0; i < 3; i++)
        close(ends[i][0]);
}

static void test_deadlines_and_descriptors_are_served_when_poll_fails(void **state)
{
    run_and_expect(wait_past_the_descriptor_limit, "drrrrrr");
}

static void cancel_task(void *task)
{
    task_cancel(task);
}

static void loop_until_cancelled(void *data)
{
    struct emu_error err;
    task_spawn(loop, cancel_task, task_current(loop));
    while (task_yield(loop, &err))
        continue;
    g_string_append(notes, err.text);
}

static void test_a_long_loop_lets_others_run_and_can_be_cancelled(void **state)
{
    run_and_expect(loop_until_cancelled, "interrupted");
}

static void yield_where_forbidden(void *data)
{
    task_forbid_waits(loop);
    task_yield(loop, NULL);
}

static void test_what_might_wait_aborts_where_that_is_forbidden(void **state)
{
    pid_t child = fork();
    if (child == 0) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        close(STDOUT_FILENO);
        close(STDERR_FILENO);
        loop = loop_new();
        loop_run(loop, yield_where_forbidden, NULL);
        _exit(0);
    }
    int status = 0;
    waitpid(child, &status, 0);
    assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT);
}

#define CROWD 300

static struct task *crowd[CROWD];

static void wait_at_random(void *slot)
{
    g_autoptr(GRand) random = g_rand_new_with_seed((struct task **)slot - crowd);
    for (int i = 0; i < 20; i++) {
        int64_t deadline = loop_now() + g_rand_int_range(random, 0, 2000);
        enum wait_result result = task_event_wait(loop, &event, -1, deadline);
        if (result == WAIT_DEADLINE && loop_now() < deadline)
            g_string_append(notes, "early");
        if ((result == WAIT_CANCELLED) && task_may_continue(loop, NULL))
            g_string_append(notes, "not cancelled");
        struct task *other = crowd[g_rand_int_range(random, 0, CROWD)];
        if (g_rand_int_range(random, 0, 100) == 0)
            task_event_fire(&event);
        else if (other && g_rand_int_range(random, 0, 50) == 0)
            task_cancel(other);
    }
    *(struct task **)slot = NULL;
}

static void start_a_crowd(void *data)
{
    for (size_t i = 0; i < CROWD; i++)
        crowd[i] = task_spawn(loop, wait_at_random, &crowd[i]);
    for (size_t i = 0; i < CROWD; i++) {
        while (crowd[i])
            yield();
    }
    g_string_append(notes, "all ended");
}

static void test_a_crowd_that_fires_and_cancels_at_random_all_ends(void **state)
{
    run_and_expect(start_a_crowd, "all ended");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_waiters_wake_once_in_order_and_the_rest_end_with_the_loop),
        cmocka_unit_test(test_descriptors_and_deadlines),
        cmocka_unit_test(test_shields_nest_and_only_put_cancellation_off),
        cmocka_unit_test(test_a_signal_is_caught_in_any_task),
        cmocka_unit_test(test_deadlines_and_descriptors_are_served_when_poll_fails),
        cmocka_unit_test(test_a_long_loop_lets_others_run_and_can_be_cancelled),
        cmocka_unit_test(test_what_might_wait_aborts_where_that_is_forbidden),
        cmocka_unit_test(test_a_crowd_that_fires_and_cancels_at_random_all_ends),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
