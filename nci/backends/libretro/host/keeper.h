/* The keeper: the process that clients join. It runs no code of a core's, so it outlives a crash,
 * and it ends with its last client. */
#pragma once

/* `program` is what players are called. `share` is NULL if nobody else can join. */
int keeper_main(const char *program, const char *share);
