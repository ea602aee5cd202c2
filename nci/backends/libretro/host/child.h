/* A player as the keeper sees it: starting it, noticing a crash or a hang, and ending it. */
#pragma once

#include "backends/libretro/host/save_mirror.h"
#include "backends/libretro/link.h"
#include "backends/libretro/protocol.h"

#define CHILD_WORDS 200

struct child {
    struct loop *loop;
    GPid pid;
    struct lr_link link;
    int output;              /* its standard output and error */
    char words[CHILD_WORDS]; /* the end of that */
    char *scratch;

    int board_fd, mirror_fd;
    struct lr_board *board;
    struct save_mirror *mirror; /* NULL without a battery save */
    GBytes *description;        /* its reply to LR_POWER_ON; NULL until then */

    bool halted, hung, dead;
    char *cause; /* once it is dead: how it ended */
    struct task_event died;
};

/* Returns once the game has loaded. */
WAITS struct child *child_start(struct loop *loop, const char *program,
                                char *const settings[LR_SETTINGS], const char *path,
                                bool has_battery, struct emu_error *err);

/* Has it copy the save mirror into the game. */
WAITS bool child_give_battery(struct child *child, struct emu_error *err);

/* A new line to it, for a client; -1 on failure. */
int child_connect(struct child *child, struct emu_error *err);

/* Keeps it from running, even in mid-frame, or lets it go on. */
void child_halt(struct child *child, bool halted);

/* Kills it, and returns once it is dead. */
WAITS void child_stop(struct child *child);

struct child *child_ref(struct child *child);
void child_unref(struct child *child);

typedef struct child child_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(child_t, child_unref)
