/* One RetroArch, as the files of this folder share it. A `void *backend` is a struct retroarch. */
#pragma once

#include "backends/retroarch/memory.h"
#include "backends/retroarch/notes.h"
#include "backends/retroarch/setup/process.h"
#include "emulator/options.h"

struct retroarch {
    struct loop *loop;
    const struct emu_options *options;
    struct sockaddr_in address;
    struct link *link;
    struct memory memory;
    struct notes notes;
    struct process process;
    int inotify;        /* opened on first use and kept: closing one stalls for milliseconds */
    int64_t started;    /* when we did, in microseconds of real time */
    bool no_thumbnails; /* a state came without the picture that its settings promised */
};

/* The calls that ask for a status, to be sent alone or along with others. */
struct status_query {
    struct link_call calls[2];
    size_t count;
    char version[32], body[1024];
};

void status_query_init(const struct retroarch *ra, struct status_query *query);
bool status_query_result(const struct status_query *query, struct emu_status *status,
                         struct emu_error *err);

bool ra_status(void *backend, struct emu_status *status, struct emu_error *err);

/* As emu_version. */
bool ra_version(void *backend, struct emu_status *status, struct emu_error *err);
/* As emu_transfer. */
bool ra_transfer(void *backend, struct emu_transfer *transfer, struct emu_error *err);

/* As emu_setting. */
bool ra_setting(void *backend, const char *name, char **value, struct emu_error *err);

/* Returns once a poll has answered. */
bool ra_ping(struct link *link, struct emu_error *err);
