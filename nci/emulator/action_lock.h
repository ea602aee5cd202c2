/* The right to act on one emulator: first come, first served within a process, and exclusive among
 * all our processes on this machine. */
#pragma once

#include "base/loop.h"

struct turn {
    struct loop *loop;
    char *name;
    GQueue queue; /* tasks; the head has the turn, or is getting it */
    unsigned depth;
    int lock; /* held while depth > 0 */
    struct task_event passed;
};

/* Processes that give the same `name` exclude each other. */
void turn_init(struct turn *turn, struct loop *loop, const char *name);
void turn_clear(struct turn *turn);

bool turn_begin(struct turn *turn, struct emu_error *err);
void turn_end(struct turn *turn);
