/* What the keeper keeps from game to game: the settings, the battery save, and the one player. */
#pragma once

#include "backends/libretro/host/child.h"

struct cabinet {
    struct loop *loop;
    const char *program;
    char *settings[LR_SETTINGS]; /* the first client's; NULL until it has joined */
    double speed;
    int slot;

    struct task_lock busy; /* with the game or the battery save */
    struct lr_battery *battery;
    struct child *child; /* NULL without a game; it stays after a crash */
    uint64_t serial;
    char *path;
};

/* Takes the first client's settings, and refuses a later one's that differ. `game` is loaded unless
 * it runs already; it may be empty. `*loaded` tells whether it was. */
WAITS bool cabinet_join(struct cabinet *cabinet, const char *const settings[LR_SETTINGS],
                        const char *game, bool *loaded, struct emu_error *err);

/* After a failure of these two, the game goes on. An empty `path` is the last one. */
WAITS bool cabinet_load(struct cabinet *cabinet, const char *path, struct emu_error *err);
WAITS bool cabinet_close(struct cabinet *cabinet, struct emu_error *err);

/* Brings the battery save's file up to date. A failure also shows in the status. */
WAITS bool cabinet_store(struct cabinet *cabinet, struct emu_error *err);

/* Puts `speed` and `slot` on the board. */
void cabinet_post(struct cabinet *cabinet);

/* Ends the game, whether or not its battery save can be stored. */
WAITS bool cabinet_shut(struct cabinet *cabinet, struct emu_error *err);
