/* Streams of changes: one line at once, then one for each change. A line is the milliseconds since
 * the watch began, then the values, between tabs; "?" is a value that cannot be read just now.
 *
 * A trace is a watch that has the frame in place of the time, and sees each frame that is stepped
 * or played. Where the emulator counts no frames, it counts those since it began. */
#pragma once

#include "features/game/running.h"
#include "model/binding.h"

#define WATCHES_LIMIT 256
#define WATCH_VALUES_LIMIT 1024 /* in all watches together */
#define WATCH_SIZE_LIMIT 64     /* bytes in one value */
/* A reader further behind than this loses the oldest lines, and gets "# missed N" in their place.
 */
#define WATCH_BACKLOG ((size_t)64 * 1024)
/* A script can outrun any reader, so traces may go past that by this much, between them. */
#define TRACE_BACKLOG ((size_t)64 * 1024 * 1024)

struct watch;

/* Keeps a reference to the list `values`. `on_line`, if set, is called whenever a line has come. */
WAITS struct watch *watch_open(struct session *session, GArray *values, void (*on_line)(void *data),
                               void *data, struct emu_error *err);

/* The same for a trace. Unless the emulator samples by itself, it waits for the action under way.
 */
WAITS struct watch *trace_open(struct session *session, GArray *values, void (*on_line)(void *data),
                               void *data, struct emu_error *err);

/* One of `values` that is NULL or not BINDING_SETTLED cannot be read just now. It does not wait. */
typedef void trace_fn(void *data, uint64_t frame, struct binding *const *values);

/* A trace that calls `on_change` in place of keeping a line; the first time before this returns. */
WAITS struct watch *trace_follow(struct session *session, GArray *values, trace_fn *on_change,
                                 void *data, struct emu_error *err);

/* Whether one more, on values like `bindings`, would be within the limits. */
bool watch_has_room(const struct session *session, const GPtrArray *bindings,
                    struct emu_error *err);

void watch_close(struct watch *watch);

bool watch_has_line(const struct watch *watch);

/* Waits until it has a line. */
WAITS bool watch_await(struct watch *watch, struct emu_error *err);

/* Returns the line that it has, with its line feed, to be freed. */
char *watch_take(struct watch *watch);
