/* A stack to run a function on, and switching to it and back. Only the loop uses this. */
#pragma once

#include <stddef.h>

struct fiber;

/* NULL unless there is memory for it, and `room` bytes more, a whole number of pages. */
struct fiber *fiber_new(size_t room);
void fiber_free(struct fiber *fiber);

/* Sets what the next fiber_resume starts. The fiber must be new, or its function have returned. */
void fiber_prepare(struct fiber *fiber, void (*fn)(void *), void *data);

/* Runs the fiber until it yields or its function returns. */
void fiber_resume(struct fiber *fiber);

/* Called on the fiber: returns to whoever resumed it. */
void fiber_yield(struct fiber *fiber);
