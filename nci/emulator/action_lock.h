/* The right to act on one emulator: first come, first served within a process, and exclusive among
 * all our processes on this machine. */
#pragma once

#include "base/loop.h"

struct action_lock {
    struct loop *loop;
    char *name;
    GQueue queue; /* tasks; the head has the lock, or is getting it */
    unsigned depth;
    int fd; /* held while depth > 0 */
    struct task_event passed;
};

/* Processes that give the same `name` exclude each other. With NULL, it is only for tasks. */
void action_lock_init(struct action_lock *lock, struct loop *loop, const char *name);
void action_lock_clear(struct action_lock *lock);

WAITS bool action_lock_take(struct action_lock *lock, struct emu_error *err);
void action_lock_release(struct action_lock *lock);
