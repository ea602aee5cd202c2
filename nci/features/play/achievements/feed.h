/* Lines of events that wait for one reader. */
#pragma once

#include "base/loop.h"

struct feed {
    unsigned limit;              /* past it the oldest lines go, and "# missed N" stands for them */
    void (*on_line)(void *data); /* may be NULL; does not wait */
    void *data;

    GQueue lines;
    uint64_t missed;
    struct task_event arrived;
};

/* Takes a reference to `line`, a GRefString, so that all feeds share its bytes. */
void feed_add(struct feed *feed, char *line);

bool feed_has_line(const struct feed *feed);

/* Waits until it has a line. */
WAITS bool feed_await(struct feed *feed, struct loop *loop, struct emu_error *err);

/* Moves the line that it has to the end of `out`. */
void feed_take(struct feed *feed, GString *out);

void feed_clear(struct feed *feed);
