/* Streams of changes: one line at once, then one for each change. A line is the milliseconds since
 * the watch began, then the values, between tabs; "?" is a value that cannot be read just now. */
#pragma once

#include "features/game/running.h"

#define WATCHES_LIMIT 256
#define WATCH_VALUES_LIMIT 1024 /* in all watches together */
#define WATCH_SIZE_LIMIT 64     /* bytes in one value */
/* A reader further behind than this loses the oldest lines, and gets "# missed N" in their place.
 */
#define WATCH_BACKLOG ((size_t)64 * 1024)

struct watch;

/* Keeps a reference to the list `values`. `on_line`, if set, is called whenever a line has come. */
WAITS struct watch *watch_open(struct session *session, GArray *values, void (*on_line)(void *data),
                               void *data, struct emu_error *err);

void watch_close(struct watch *watch);

bool watch_has_line(const struct watch *watch);

/* Waits until it has a line. */
WAITS bool watch_await(struct watch *watch, struct emu_error *err);

/* Returns the line that it has, with its line feed, to be freed. */
char *watch_take(struct watch *watch);
