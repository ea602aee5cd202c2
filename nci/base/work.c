#include "base/work.h"

#include <errno.h>
#include <malloc.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

/* The default of 8 MiB would count against a cap on memory. */
#define STACK_SIZE ((size_t)1024 * 1024)

struct job {
    work_fn *fn;
    void *data;
    struct emu_error *err;
    bool ok;
};

/* A byte sent down the line says that there is a job, and one sent back that it is done. */
static struct {
    bool started;
    int loop_end, worker_end;
    struct task_lock taken; /* by the task whose job it is */
    struct job *job;
} worker;

/* Held while a job runs. A child forked then would inherit locks of GLib's that nobody releases. */
static pthread_mutex_t working = PTHREAD_MUTEX_INITIALIZER;

static void before_fork(void)
{
    pthread_mutex_lock(&working);
}

static void after_fork(void)
{
    pthread_mutex_unlock(&working);
}

static void close_line(void)
{
    close(worker.loop_end);
    close(worker.worker_end);
}

static void after_fork_in_child(void)
{
    after_fork();
    if (worker.started)
        close_line();
    worker.started = false;
    worker.taken = (struct task_lock){0};
}

static void prepare_process(void)
{
    pthread_atfork(before_fork, after_fork, after_fork_in_child);
#ifdef M_ARENA_MAX
    /* A heap for each thread would reserve 64 MiB, and keep what the other could use. */
    mallopt(M_ARENA_MAX, 1);
#endif
}

static void ring(int end)
{
    while (send(end, "", 1, MSG_NOSIGNAL) != 1)
        g_usleep(MILLISECONDS);
}

static void hear(int end)
{
    char byte = 0;
    while (recv(end, &byte, 1, 0) != 1)
        g_assert(errno == EINTR);
}

G_NORETURN static void *serve(void *unused)
{
    (void)unused;
    for (;;) {
        hear(worker.worker_end);
        pthread_mutex_lock(&working);
        worker.job->ok = worker.job->fn(worker.job->data, worker.job->err);
        pthread_mutex_unlock(&working);
        ring(worker.worker_end);
    }
}

/* Opens the line, and starts the thread for one of its ends. */
static bool start(void *(*fn)(void *), void *data)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, prepare_process);
    int line[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, line) != 0)
        return false;
    worker.loop_end = line[0];
    worker.worker_end = line[1];
    worker.started = true;

    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    int failure = pthread_create(&thread, &attributes, fn, data);
    pthread_attr_destroy(&attributes);
    if (failure) {
        close_line();
        worker.started = false;
    }
    return !failure;
}

bool work_run(struct loop *loop, work_fn *fn, void *data, struct emu_error *err)
{
    task_assert_may_wait(loop);
    /* Where a limit allows no thread, holding up the loop is better than failing. */
    if (!worker.started && !start(serve, NULL))
        return task_may_continue(loop, err) && fn(data, err);
    if (!task_lock(loop, &worker.taken, err))
        return false;

    struct job job = {fn, data, err, false};
    worker.job = &job;
    ring(worker.loop_end);
    task_shield(loop);
    task_wait_fd(loop, worker.loop_end, POLLIN, NEVER);
    task_unshield(loop);
    hear(worker.loop_end);
    worker.job = NULL;
    task_unlock(&worker.taken);
    return job.ok;
}

bool work_await_idle(struct loop *loop, struct emu_error *err)
{
    if (!task_lock(loop, &worker.taken, err))
        return false;
    task_unlock(&worker.taken);
    return true;
}

struct program {
    int (*run)(void *data);
    void *data;
};

/* It must exit by itself: once it has forked to become a daemon, the first thread is gone. */
G_NORETURN static void *run_program(void *data)
{
    const struct program *program = data;
    exit(program->run(program->data));
}

void work_main(int (*program)(void *data), void *data)
{
    struct program whole = {program, data};
    if (!start(run_program, &whole))
        run_program(&whole);
    serve(NULL);
}
