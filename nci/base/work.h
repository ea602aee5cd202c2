/* The worker: one thread beside the loop's, for work that blocks or cannot yield. */
#pragma once

#include "base/loop.h"

/* Runs while the loop's tasks do. So it uses only what nothing else changes meanwhile, calls no
 * function that takes a loop, and does not fork. */
typedef bool work_fn(void *data, struct emu_error *err);

/* Has the worker run `fn`, and returns its result. Work is done one piece at a time. A cancelled
 * task fails with EMU_INTERRUPTED if its work has not begun; once begun, it is seen to its end.
 *
 * fork() blocks until the worker is idle, and the child gets a worker of its own. To fork without
 * holding up the loop, call work_await_idle just before. */
WAITS bool work_run(struct loop *loop, work_fn *fn, void *data, struct emu_error *err);

/* The worker then stays idle until the caller next waits. */
WAITS bool work_await_idle(struct loop *loop, struct emu_error *err);

/* For main(): makes the calling thread the worker, runs `program` on a new one, and exits with its
 * result. Without this, the worker is started when it is first needed. */
G_NORETURN void work_main(int (*program)(void *data), void *data);
