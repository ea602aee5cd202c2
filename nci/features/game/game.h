/* A loaded game and where its memory is: an unchanging description, replaced when the game is. */
#pragma once

#include "emulator/emu.h"
#include "model/memory_map.h"

struct game {
    struct emu *emu;
    struct emu_status status; /* as first seen: do not go by its state */
    struct memory_map *map;
    bool unconfirmed; /* its console has a name, but its memory did not match when probed */

    int64_t confirmed; /* when it was last known to be running */
    bool stale;        /* it was seen not to be, or not so laid out */
};

struct game *game_new(struct emu *emu, const struct emu_status *status);
struct game *game_ref(struct game *game);
void game_unref(struct game *game);

typedef struct game game_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(game_t, game_unref)

/* Whether `status` is of this game. Under --no-status one game cannot be told from another. */
bool game_matches(const struct game *game, const struct emu_status *status);
