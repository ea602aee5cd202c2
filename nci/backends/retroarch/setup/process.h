/* What /proc shows of a RetroArch on this machine: its core, and whether it is between polls.
 * Nothing shows of another user's process, or from inside a sandbox. */
#pragma once

#include "base/net.h"

#include <stdint.h>

struct process {
    unsigned long socket; /* the inode of the command port when it was last searched for */
    int pid;              /* its owner; 0 if not found */
};

/* Brings `process` up to date, and returns its core's name ("mgba_libretro"), to be freed. NULL if
 * no process with a core is seen behind `address`, as with a tunnel. */
char *process_find_core(struct process *process, const struct sockaddr_in *address);

/* The main thread, which serves the commands, and does not sleep while it does. */
struct process_activity {
    bool asleep;
    uint64_t sleeps; /* begun so far */
};

bool process_activity(const struct process *process, struct process_activity *activity);
