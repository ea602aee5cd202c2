/* What happens to the files in some places, as the kernel reports it.
 *
 * RetroArch writes a file in place, under its final name. So a file that is renamed into place, as
 * sync tools do, is never RetroArch's. */
#pragma once

#include "backends/retroarch/states/places.h"

struct ra_watch {
    int inotify;
    const struct ra_places *places;
    GHashTable *linked;  /* the files that slots are links to */
    GHashTable *folders; /* by watch descriptor */
    GHashTable *files;   /* struct ra_file_events, by path without links */
    unsigned events;     /* on files, so far */
    unsigned writes;     /* those of them that changed one */
};

struct ra_file_events {
    bool opened, read; /* it was opened; and closed again without a write */
    bool busy;         /* it is open */
    bool written;      /* in place, and not replaced since */
    bool read_first;   /* before that write, as RetroArch does for its undo */
    bool arrived;      /* by a rename, and not written since */
};

/* Watches the folders of `places`, and those that links in them lead to. `*inotify` is opened if it
 * is -1, and is the caller's to close. Needs ra_watch_end even after a failure. */
bool ra_watch_begin(struct ra_watch *watch, int *inotify, const struct ra_places *places,
                    struct emu_error *err);
void ra_watch_end(struct ra_watch *watch);

/* Lets go without ending the watch, for which another process has the descriptor too. */
void ra_watch_abandon(struct ra_watch *watch);

/* Takes in what has happened since the last call. */
void ra_watch_update(struct ra_watch *watch);

/* Forgets all that has happened so far, but for arrivals. */
void ra_watch_restart(struct ra_watch *watch);

struct ra_file_events ra_watch_events(const struct ra_watch *watch, const char *real_path);

/* The paths, without links, of the files that were written in place. */
GPtrArray *ra_watch_written(const struct ra_watch *watch);
