/* Finding emufs-host, and reaching a keeper. */
#pragma once

#include "base/loop.h"

/* The one beside this program, as in a build folder, else the installed one. */
char *lr_host_program(struct emu_error *err);

/* A line to the keeper of `share`, who is started if need be; with NULL, to a new one of our own.
 * -1 on failure. */
WAITS int lr_reach_keeper(struct loop *loop, const char *share, struct emu_error *err);
