/* Tasks only note what happens: a failed assertion must not jump off a task's stack. */
#include "base/work.h"
#include "unit.h"

#include <semaphore.h>
#include <sys/wait.h>
#include <unistd.h>

static struct loop *loop;
static GString *notes;
static sem_t begun, gate;

static void run_and_expect(task_fn *script, const char *expected)
{
    g_autoptr(GString) text = notes = g_string_new(NULL);
    sem_init(&begun, 0, 0);
    sem_init(&gate, 0, 0);
    loop = loop_new();
    loop_run(loop, script, NULL);
    loop_free(loop);
    assert_string_equal(text->str, expected);
}

static bool fail_with_name(void *name, struct emu_error *err)
{
    return emu_fail(err, EMU_IO, "%s ", (char *)name);
}

static bool block_at_the_gate(void *name, struct emu_error *err)
{
    sem_post(&begun);
    sem_wait(&gate);
    return fail_with_name(name, err);
}

static void work_blocked(void *name)
{
    struct emu_error err;
    if (!work_run(loop, block_at_the_gate, name, &err))
        g_string_append(notes, err.text);
}

static void await_begun(void)
{
    while (sem_trywait(&begun) != 0)
        task_sleep(loop, MILLISECONDS, NULL);
}

static void cancel_two_of_three(void *data)
{
    struct task *first = task_spawn(loop, work_blocked, "first");
    struct task *second = task_spawn(loop, work_blocked, "second");
    task_spawn(loop, work_blocked, "third");
    await_begun();
    task_cancel(first);
    task_cancel(second);
    task_sleep(loop, MILLISECONDS, NULL);
    g_string_append(notes, ", ");
    sem_post(&gate);
    await_begun();
    sem_post(&gate);
    work_await_idle(loop, NULL);
    g_string_append(notes, "idle");
}

static void test_the_loop_runs_beside_work_which_is_only_cancelled_before_it_begins(void **state)
{
    run_and_expect(cancel_two_of_three, "interrupted, first third idle");
}

static bool finish_late(void *finished, struct emu_error *err)
{
    sem_post(&begun);
    g_usleep(20 * MILLISECONDS);
    *(bool *)finished = true;
    return true;
}

static void work_late(void *finished)
{
    work_run(loop, finish_late, finished, NULL);
}

static void fork_beside_work(void *data)
{
    static bool finished, finished_in_child;
    task_spawn(loop, work_late, &finished);
    await_begun();
    pid_t child = fork();
    if (child == 0) {
        loop = loop_new();
        loop_run(loop, work_late, &finished_in_child);
        _exit(finished && finished_in_child ? 0 : 1);
    }
    int status = -1;
    waitpid(child, &status, 0);
    g_string_append_printf(notes, "status %d", status);
}

static void test_a_fork_waits_for_the_work_and_the_child_has_its_own_worker(void **state)
{
    run_and_expect(fork_beside_work, "status 0");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_the_loop_runs_beside_work_which_is_only_cancelled_before_it_begins),
        cmocka_unit_test(test_a_fork_waits_for_the_work_and_the_child_has_its_own_worker),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
