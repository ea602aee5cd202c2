/* How a running RetroArch was started: what its command line and its environment say. */
#pragma once

#include "backends/retroarch/setup/process.h"

/* Paths are absolute. Those that were not given are NULL. */
struct ra_launch {
    char *home;
    char *own_folder; /* where RetroArch keeps its files by default: ~/.config/retroarch */
    char *folder;     /* the working folder */
    char *config;     /* -c */
    char **appended;  /* --appendconfig; never NULL */
    char *core;       /* -L */
    char *states;     /* -S */
    char *content;
};

/* Where no process is seen, gives this user's own folders and nothing else. */
void ra_launch_read(struct ra_launch *launch, const struct ra_process *process);

/* `arguments` start with the program. `launch->folder` must be set. */
void ra_launch_parse(struct ra_launch *launch, char **arguments);

void ra_launch_clear(struct ra_launch *launch);
