/* What /proc shows of a RetroArch on this machine. Nothing shows of another user's process, through
 * a tunnel, or from inside a sandbox. Nothing here waits. */
#pragma once

#include "base/net.h"

#include <stdint.h>

struct ra_process {
    struct sockaddr_in address;
    int pid;          /* 0 unless a RetroArch is seen behind `address` */
    char *core;       /* the path of the core that it has loaded, or NULL */
    bool second_core; /* run-ahead has loaded a copy of the core */
    unsigned edition; /* differs whenever one of those three does */

    unsigned long socket; /* the inode of the command port when it was last searched for */
    int64_t searched;
    uint64_t start_ticks, libraries_size;
};

void ra_process_clear(struct ra_process *process);

/* Looks up who has the command port now. */
void ra_process_find(struct ra_process *process);

/* The same, but cheap enough for every frame: a process that is known is only checked on. */
void ra_process_update(struct ra_process *process);

/* When it started, in microseconds of real time. */
int64_t ra_process_started(const struct ra_process *process);

/* Its arguments, the program first; and its environment. Free with g_strfreev. */
char **ra_process_arguments(const struct ra_process *process);
char **ra_process_environment(const struct ra_process *process);

/* Its working folder, to be freed; NULL if that cannot be seen. */
char *ra_process_folder(const struct ra_process *process);

/* A path that leads to what the process finds at `path`, even inside a sandbox. To be freed. */
char *ra_process_path(const struct ra_process *process, const char *path);

/* The main thread, which serves the commands, and does not sleep while it does. */
struct ra_activity {
    bool asleep;
    uint64_t sleeps; /* begun so far */
};

bool ra_process_activity(const struct ra_process *process, struct ra_activity *activity);

/* The processor time of the whole process so far, in microseconds; 0 if that cannot be seen. */
int64_t ra_process_busy_time(const struct ra_process *process);

/* How many bytes it has written so far, to anything; 0 if that cannot be seen. */
uint64_t ra_process_bytes_written(const struct ra_process *process);

struct ra_core_pages {
    bool used;
    bool shared; /* with another process, whose use can then be counted too */
};

/* The kernel notes which pages a process uses, in order to choose some to evict. The first function
 * clears those notes for mapped files, and the second tells whether the core's code has been used
 * since. Both return false where the kernel does not allow that. */
bool ra_process_forget_core_use(const struct ra_process *process);
bool ra_process_core_pages(const struct ra_process *process, struct ra_core_pages *pages);
