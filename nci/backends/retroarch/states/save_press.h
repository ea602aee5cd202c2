/* One press of the save key, and the states that were written in place after it, by anyone. */
#pragma once

#include "backends/retroarch/states/state_action.h"

/* Polls. A background task begins within a few, and may then take long over a large state. */
#define RA_PRESS_PATIENCE 100
#define RA_NOT_A_SLOT (EMU_SLOT_CURRENT - 1)

struct ra_press {
    struct ra_state_action *action;
    int expected;           /* the slot, if our belief is right */
    bool named;             /* RetroArch was told the slot */
    unsigned quiet_polls;   /* after which nothing more is to come */
    uint64_t bytes_written; /* by RetroArch, before the press */
    GPtrArray *written;     /* the paths of those that are whole */
    char *unfinished;       /* one that is not */
    bool stirring;          /* a state was opened, as RetroArch does before it overwrites one */
};

/* To be made before the key is sent. */
struct ra_press ra_press_new(struct ra_state_action *action);
void ra_press_clear(struct ra_press *press);

typedef struct ra_press ra_press;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ra_press, ra_press_clear)

/* Returns once states and their thumbnails are written, or none was begun in `patience` polls. */
WAITS bool ra_press_await(struct ra_press *press, unsigned patience, struct emu_error *err);

/* Whether one file was written, and just as RetroArch would write it. */
bool ra_press_is_as_expected(const struct ra_press *press);

/* RA_NOT_A_SLOT for a thumbnail. */
int ra_press_slot_of(const struct ra_press *press, const char *path);

struct ra_file_events ra_press_events(const struct ra_state_action *action, const char *path);
