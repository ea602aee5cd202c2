#include "base/loop.h"

#include "base/fiber.h"

#include <errno.h>
#include <poll.h>
#include <sched.h>

#define SPARE_FIBERS 8
/* Microseconds. Waking an idle processor can take longer than serving a request does. */
#define LINGER 150
/* A freeze needs several passes of the loop in each frame. */
#define LONGEST_PASS (1 * MILLISECONDS)
#define AFTER_FAILED_POLL (2 * MILLISECONDS)
/* Memory left free for what the tasks under way will still allocate: GLib aborts without it. */
#define ROOM_PER_TASK ((size_t)1024 * 1024)
#define ROOM_LIMIT (32 * ROOM_PER_TASK)

struct task {
    struct loop *loop;
    struct fiber *fiber;
    task_fn *fn, *refuse;
    void *data;
    task_progress_fn *progress;
    void *progress_data;
    uint64_t progress_before, progress_total;
    GList link; /* in loop->ready or loop->waiting, or neither while it runs */
    bool waiting, cancelled, finished;
    unsigned shields, waits_forbidden;
    struct pollfd polled;
    unsigned poll_index; /* of its descriptor in loop->polled */
    int64_t deadline, timeout_cap;
    enum wait_result result;
};

struct loop {
    GQueue ready, waiting, spare_fibers;
    GArray *polled;
    struct task *current, *main, *urgent;
    int64_t pass_began;
    bool brisk; /* the last wait ended within LINGER */
};

int64_t loop_now(void)
{
    return g_get_monotonic_time();
}

struct loop *loop_new(void)
{
    struct loop *loop = g_new0(struct loop, 1);
    loop->polled = g_array_new(FALSE, FALSE, sizeof(struct pollfd));
    return loop;
}

static void wake(struct task *task, enum wait_result result)
{
    if (!task->waiting)
        return;
    task->waiting = false;
    task->result = result;
    g_queue_unlink(&task->loop->waiting, &task->link);
    g_queue_push_tail_link(&task->loop->ready, &task->link);
}

static void task_main(void *data)
{
    struct task *task = data;
    task->fn(task->data);
    task->finished = true;
}

static struct fiber *fiber_for(struct loop *loop, const struct task *task)
{
    if (loop->spare_fibers.length > 0)
        return g_queue_pop_head(&loop->spare_fibers);
    size_t room = MIN(loop->waiting.length * ROOM_PER_TASK, ROOM_LIMIT);
    struct fiber *fiber = fiber_new(task->refuse ? room : 0);
    if (!fiber && !task->refuse)
        g_error("out of memory for a task's stack");
    return fiber;
}

static void run_task(struct loop *loop, struct task *task)
{
    if (!task->fiber) {
        task->fiber = fiber_for(loop, task);
        if (!task->fiber) {
            task->waits_forbidden++;
            loop->current = task;
            task->refuse(task->data);
            loop->current = NULL;
            g_free(task);
            return;
        }
        fiber_prepare(task->fiber, task_main, task);
    }
    loop->current = task;
    fiber_resume(task->fiber);
    loop->current = NULL;
    if (!task->finished)
        return;

    if (loop->spare_fibers.length < SPARE_FIBERS)
        g_queue_push_head(&loop->spare_fibers, task->fiber);
    else
        fiber_free(task->fiber);
    if (task == loop->main)
        loop->main = NULL;
    g_free(task);
}

/* As ppoll. While events follow each other closely, the next is awaited without going to sleep. */
static int wait_for_events(struct loop *loop, struct pollfd *polled, nfds_t count, int64_t deadline)
{
    int64_t start = loop_now();
    int ready = 0;
    if (deadline <= start)
        return poll(polled, count, 0);
    while (loop->brisk && loop_now() < start + LINGER && (ready = poll(polled, count, 0)) == 0)
        sched_yield();
    if (ready == 0) {
        int64_t left = MAX(deadline - loop_now(), 0);
        struct timespec timeout = {.tv_sec = left / SECONDS, .tv_nsec = left % SECONDS * 1000};
        ready = ppoll(polled, count, deadline == NEVER ? NULL : &timeout, NULL);
    }
    loop->brisk = loop_now() < start + LINGER;
    return ready;
}

void loop_rest(struct loop *loop)
{
    loop->brisk = false;
}

/* Each descriptor is listed once, since poll refuses more entries than the process may open. */
static unsigned add_polled(GArray *polled, struct pollfd wanted)
{
    for (unsigned i = 0; i < polled->len; i++) {
        const struct pollfd *entry = &g_array_index(polled, struct pollfd, i);
        if (entry->fd == wanted.fd && entry->events == wanted.events)
            return i;
    }
    g_array_append_val(polled, wanted);
    return polled->len - 1;
}

/* For when the kernel refuses the whole list: it is short of memory, or a limit was lowered. */
static void poll_singly(struct pollfd *polled, nfds_t count, int64_t deadline)
{
    g_usleep((gulong)CLAMP(deadline - loop_now(), 0, AFTER_FAILED_POLL));
    for (nfds_t i = 0; i < count; i++)
        poll(&polled[i], 1, 0);
}

static void poll_once(struct loop *loop)
{
    int64_t deadline = loop->ready.length > 0 ? 0 : NEVER;
    g_array_set_size(loop->polled, 0);
    for (GList *link = loop->waiting.head; link; link = link->next) {
        struct task *task = link->data;
        deadline = MIN(deadline, task->deadline);
        if (task->polled.fd >= 0)
            task->poll_index = add_polled(loop->polled, task->polled);
    }

    struct pollfd *polled = (struct pollfd *)(void *)loop->polled->data;
    if (wait_for_events(loop, polled, loop->polled->len, deadline) < 0 && errno != EINTR)
        poll_singly(polled, loop->polled->len, deadline);

    loop->pass_began = loop_now();
    for (GList *link = loop->waiting.head, *next; link; link = next) {
        struct task *task = link->data;
        next = link->next;
        if (task->polled.fd >= 0 && polled[task->poll_index].revents)
            wake(task, WAIT_READY);
        else if (task->deadline <= loop->pass_began)
            wake(task, WAIT_DEADLINE);
    }
}

/* Tasks made ready during a pass run in the next, so busy ones cannot starve the descriptors. */
static void run_ready(struct loop *loop)
{
    for (unsigned count = loop->ready.length; count > 0; count--)
        run_task(loop, g_queue_pop_head_link(&loop->ready)->data);
}

void loop_run(struct loop *loop, task_fn *main, void *data)
{
    loop->main = task_spawn(loop, main, data);
    while (loop->main) {
        poll_once(loop);
        run_ready(loop);
    }
}

void loop_free(struct loop *loop)
{
    while (loop->ready.length + loop->waiting.length > 0) {
        for (GList *link = loop->waiting.head, *next; link; link = next) {
            next = link->next;
            task_cancel(link->data);
        }
        for (GList *link = loop->ready.head; link; link = link->next)
            task_cancel(link->data);
        poll_once(loop);
        run_ready(loop);
    }
    while (loop->spare_fibers.length > 0)
        fiber_free(g_queue_pop_head(&loop->spare_fibers));
    g_array_unref(loop->polled);
    g_free(loop);
}

struct task *task_spawn(struct loop *loop, task_fn *fn, void *data)
{
    struct task *task = g_new(struct task, 1);
    *task = (struct task){
        .loop = loop, .fn = fn, .data = data, .timeout_cap = NEVER, .link.data = task};
    g_queue_push_tail_link(&loop->ready, &task->link);
    return task;
}

void task_on_no_room(struct task *task, task_fn *refuse)
{
    task->refuse = refuse;
}

struct task *task_current(struct loop *loop)
{
    return loop->current;
}

void task_forbid_waits(struct loop *loop)
{
    loop->current->waits_forbidden++;
}

void task_allow_waits(struct loop *loop)
{
    loop->current->waits_forbidden--;
}

void task_assert_may_wait(struct loop *loop)
{
    g_assert(loop->current && loop->current->waits_forbidden == 0);
}

void task_cancel(struct task *task)
{
    task->cancelled = true;
    if (task->shields == 0)
        wake(task, WAIT_CANCELLED);
}

void task_shield(struct loop *loop)
{
    loop->current->shields++;
}

void task_unshield(struct loop *loop)
{
    loop->current->shields--;
}

bool task_may_continue(struct loop *loop, struct emu_error *err)
{
    if (loop->current->cancelled && loop->current->shields == 0)
        return emu_fail(err, EMU_INTERRUPTED, "interrupted");
    return true;
}

void task_cap_timeout(struct loop *loop, int64_t cap)
{
    loop->current->timeout_cap = cap;
}

int64_t task_timeout(struct loop *loop, int64_t usual)
{
    return MIN(usual, loop->current->timeout_cap);
}

void task_set_urgent(struct loop *loop, bool urgent)
{
    loop->urgent = urgent ? loop->current : NULL;
}

struct task *loop_urgent_task(const struct loop *loop)
{
    return loop->urgent;
}

void task_on_progress(struct task *task, task_progress_fn *fn, void *data)
{
    task->progress = fn;
    task->progress_data = data;
}

void task_progress(struct loop *loop, uint64_t done, uint64_t total)
{
    struct task *task = loop->current;
    if (task->progress)
        task->progress(task->progress_data, task->progress_before + done,
                       task->progress_total ? task->progress_total : total);
}

void task_progress_within(struct loop *loop, uint64_t before, uint64_t total)
{
    loop->current->progress_before = before;
    loop->current->progress_total = total;
}

enum wait_result task_wait_fd(struct loop *loop, int fd, short events, int64_t deadline)
{
    struct task *task = loop->current;
    task_assert_may_wait(loop);
    if (!task_may_continue(loop, NULL))
        return WAIT_CANCELLED;
    task->polled = (struct pollfd){.fd = fd, .events = events};
    task->deadline = deadline;
    task->waiting = true;
    g_queue_push_tail_link(&loop->waiting, &task->link);
    fiber_yield(task->fiber);
    return task->result;
}

bool task_sleep(struct loop *loop, int64_t duration, struct emu_error *err)
{
    task_wait_fd(loop, -1, 0, loop_now() + duration);
    return task_may_continue(loop, err);
}

bool task_yield(struct loop *loop, struct emu_error *err)
{
    task_assert_may_wait(loop);
    return loop_now() - loop->pass_began < LONGEST_PASS ? task_may_continue(loop, err)
                                                        : task_sleep(loop, 0, err);
}

enum wait_result task_event_wait(struct loop *loop, struct task_event *event, int fd,
                                 int64_t deadline)
{
    GList link = {.data = loop->current};
    g_queue_push_tail_link(&event->waiting, &link);
    enum wait_result result = task_wait_fd(loop, fd, POLLIN, deadline);
    /* A fired event has let go of its waiters, and may be gone by now. */
    if (link.data)
        g_queue_unlink(&event->waiting, &link);
    return result;
}

void task_event_fire(struct task_event *event)
{
    for (GList *link; (link = g_queue_pop_head_link(&event->waiting));)
        wake(g_steal_pointer(&link->data), WAIT_READY);
}

bool task_lock(struct loop *loop, struct task_lock *lock, struct emu_error *err)
{
    task_assert_may_wait(loop);
    while (task_may_continue(loop, err)) {
        if (!lock->held) {
            lock->held = true;
            return true;
        }
        task_event_wait(loop, &lock->freed, -1, NEVER);
    }
    return false;
}

void task_unlock(struct task_lock *lock)
{
    lock->held = false;
    task_event_fire(&lock->freed);
}
