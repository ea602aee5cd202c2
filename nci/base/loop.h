/* The one event loop, and the tasks that it runs.
 *
 * A task is an operation in progress: a function with a stack of its own, on the loop's thread. It
 * runs until it waits, and nothing else runs meanwhile, so no locks are needed between waits.
 * Any state can change across a wait. */
#pragma once

#include "base/error.h"

#include <stdint.h>

#define MILLISECONDS ((int64_t)1000)
#define SECONDS ((int64_t)1000000)
#define NEVER INT64_MAX

/* Marks a function that may wait, and so must be called from a task that may. */
#define WAITS

struct loop;
struct task;

typedef void task_fn(void *data);
typedef void task_progress_fn(void *data, uint64_t done, uint64_t total);

/* Monotonic microseconds: the clock of every deadline. */
int64_t loop_now(void);

struct loop *loop_new(void);

/* Cancels the tasks that are left, runs them to their end, and frees the loop. */
void loop_free(struct loop *loop);

/* Runs `main` as a task and returns when it has. Other tasks stay as they are. */
void loop_run(struct loop *loop, task_fn *main, void *data);

/* While events follow each other closely, the loop spins for the next, which is quicker than waking
 * up but costs more. This has it sleep at once the next time. */
void loop_rest(struct loop *loop);

/* Starts `fn` once the caller waits. The handle is valid until `fn` returns. */
struct task *task_spawn(struct loop *loop, task_fn *fn, void *data);

/* For a task that serves a request, of which there can be any number. If memory is too short for
 * its stack and some to spare, `refuse` is called with its data instead, and must not wait. */
void task_on_no_room(struct task *task, task_fn *refuse);

struct task *task_current(struct loop *loop);

/* Between these two, a wait aborts the program: for calling out while holding what another task
 * could change. They nest. */
void task_forbid_waits(struct loop *loop);
void task_allow_waits(struct loop *loop);

/* For a function that seldom waits, so that a caller who may not is found out at once. */
void task_assert_may_wait(struct loop *loop);

/* From now on every unshielded wait of the task returns WAIT_CANCELLED at once. */
void task_cancel(struct task *task);

/* Between these two, cancellation is put off: for steps that must not stop half way. They nest. */
void task_shield(struct loop *loop);
void task_unshield(struct loop *loop);

/* Returns false, with EMU_INTERRUPTED, if the current task should stop. */
bool task_may_continue(struct loop *loop, struct emu_error *err);

/* A task that would rather fail than wait, such as a listing, caps the timeout of its exchanges.
 * task_timeout gives the timeout to use in place of `usual`. */
void task_cap_timeout(struct loop *loop, int64_t cap);
int64_t task_timeout(struct loop *loop, int64_t usual);

/* One task at a time can be urgent, so that its exchanges go ahead of the others'. It must say when
 * it no longer is. loop_urgent_task gives NULL if none is. */
void task_set_urgent(struct loop *loop, bool urgent);
struct task *loop_urgent_task(const struct loop *loop);

/* Long operations report to whoever started their task. */
void task_on_progress(struct task *task, task_progress_fn *fn, void *data);
void task_progress(struct loop *loop, uint64_t done, uint64_t total);

/* Makes the reports that follow part of a larger whole, `before` of whose `total` are done. A total
 * of 0 ends that. */
void task_progress_within(struct loop *loop, uint64_t before, uint64_t total);

enum wait_result {
    WAIT_READY,
    WAIT_DEADLINE,
    WAIT_CANCELLED,
};

/* Waits for poll(2) `events` on `fd`. */
WAITS enum wait_result task_wait_fd(struct loop *loop, int fd, short events, int64_t deadline);

/* Waits for `duration`; false, with EMU_INTERRUPTED, if cancelled. */
WAITS bool task_sleep(struct loop *loop, int64_t duration, struct emu_error *err);

/* For each turn of a long loop: lets the other tasks run, if they have not for a millisecond.
 * Otherwise it costs a look at the clock. False, with EMU_INTERRUPTED, if cancelled. */
WAITS bool task_yield(struct loop *loop, struct emu_error *err);

/* Tasks waiting for something to change. All zeros is a valid, empty one. */
struct task_event {
    GQueue waiting;
};

/* Waits for the next task_event_fire, or with `fd` >= 0 also for it to be readable. The caller
 * tests its own condition again afterwards. */
WAITS enum wait_result task_event_wait(struct loop *loop, struct task_event *event, int fd,
                                       int64_t deadline);

/* Wakes all who wait, in the order they came. */
void task_event_fire(struct task_event *event);

/* Lets one task at a time into work that waits. All zeros is a valid, free one. */
struct task_lock {
    bool held;
    struct task_event freed;
};

/* False, with EMU_INTERRUPTED and without the lock, if cancelled. */
WAITS bool task_lock(struct loop *loop, struct task_lock *lock, struct emu_error *err);
void task_unlock(struct task_lock *lock);
