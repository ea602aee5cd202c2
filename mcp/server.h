/* JSON-RPC over lines: bytes in, messages out. It does no I/O of its own. */
#pragma once

#include "toolbox.h"

#define SERVER_LINE_LIMIT ((size_t)1024 * 1024)
#define SERVER_CALL_LIMIT 128 /* requests running at once, and members of a batch */
#define SERVER_WEIGHT_LIMIT ((size_t)32 * 1024 * 1024) /* memory held by their arguments */

/* Gets one message, without a line feed, and must not wait. It may drop an `optional` one. */
typedef void server_send_fn(void *data, const char *message, bool optional);

struct server *server_new(const struct toolbox *toolbox, server_send_fn *send, void *data);

/* Takes input up to and including its first line feed, and returns how many bytes that was. A line
 * is answered before this returns, or later from a task. Never waits. */
size_t server_feed(struct server *server, const char *bytes, size_t length);

/* Lets running requests go on until `deadline`, interrupts the rest, and frees the server once all
 * have been answered. */
WAITS void server_close(struct server *server, int64_t deadline);
