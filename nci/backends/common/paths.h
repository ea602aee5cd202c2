/* Finding RetroArch's files without entering an emufs mount, which may lie among them. The daemon
 * would wait for its own answer for ever. */
#pragma once

#include <glib.h>
#include <stdint.h>

/* The mount points of every emufs. Free with g_strfreev. */
char **ra_paths_mounts(void);

/* The absolute `path` with its links followed, to be freed. Its end need not exist. NULL if it
 * leads into one of `mounts`, or round in a circle. */
char *ra_paths_resolve(const char *path, char *const *mounts);

/* Microseconds of real time; -1 if there is no such file. */
int64_t ra_paths_modified(const char *path);
