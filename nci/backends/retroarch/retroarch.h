/* One RetroArch, as the files of this folder share it. A `void *backend` is a struct retroarch. */
#pragma once

#include "backends/common/generations.h"
#include "backends/retroarch/input/remembered.h"
#include "backends/retroarch/memory/blind.h"
#include "backends/retroarch/memory/memory.h"
#include "backends/retroarch/memory/write_gate.h"
#include "backends/retroarch/options.h"
#include "backends/retroarch/setup/settings.h"

/* See generation.h. */
struct ra_generation {
    struct generations generations;

    /* These hold only for the generation `known`. */
    uint64_t known;
    uint64_t ram_size; /* as last reported; 0 if it never was */
    bool uses_ram;
};

/* What it took to show that the last checked frame had run; see controls/frame_check.h. */
struct ra_frame_history {
    enum {
        RA_NEEDS_SAMPLE,
        RA_NEEDS_ALL_RAM,
        RA_NEEDS_SAVE,
    } needs;
    bool moving;            /* that frame changed the sample of RAM */
    int64_t ran;            /* when the game was last known to run */
    struct emu_span lively; /* RAM outside the usual sample that was seen to change */
};

struct retroarch {
    struct loop *loop;
    struct ra_options *options;
    struct sockaddr_in address;
    struct ra_link *link;
    struct ra_memory memory;
    struct ra_blind blind;
    struct ra_generation generation;
    struct ra_remembered remembered;
    struct ra_write_gate gate;

    struct ra_process process;
    struct ra_settings *settings; /* use ra_settings_now */
    char *game;                   /* its name in the last status, or NULL */
    unsigned game_edition;        /* of `process`, then */
    bool status_crashes;          /* this RetroArch would not survive being asked for it */
    unsigned judged_edition;      /* of `process`, when that was found out */

    struct ra_frame_history frames;
    bool stepped;       /* the game is paused, and we have advanced it since */
    int inotify;        /* opened on first use and kept: closing one stalls for milliseconds */
    int64_t started;    /* when we did, in microseconds of real time */
    bool no_thumbnails; /* a state came without the picture that its settings promised */
};

/* The calls that ask for a status, to be sent alone or along with others. */
struct ra_status_query {
    struct ra_link_call calls[2];
    size_t count;
    const char *why_unknown;
    char version[32], body[1024];
};

void ra_status_query_init(const struct retroarch *ra, struct ra_status_query *query);
bool ra_status_query_result(const struct ra_status_query *query, struct emu_status *status,
                            struct emu_error *err);

WAITS bool ra_status(void *backend, struct emu_status *status, struct emu_error *err);

/* As emu_version. */
WAITS bool ra_version(void *backend, struct emu_status *status, struct emu_error *err);

/* As emu_transfer, but without the checks of checked_transfer.h. */
WAITS bool ra_transfer(void *backend, struct emu_transfer *transfer, struct emu_error *err);

/* As emu_setting. */
WAITS bool ra_setting(void *backend, const char *name, char **value, struct emu_error *err);

/* Returns once a poll has answered. */
WAITS bool ra_ping(struct ra_link *link, struct emu_error *err);

/* A reference to the settings. Does not wait. */
struct ra_settings *ra_settings_now(struct retroarch *ra);
