/* A loaded game and where its memory is: an unchanging description, replaced when the game is. */
#pragma once

#include "emulator/emu.h"
#include "model/memory_map.h"

struct game {
    struct emu *emu;
    struct emu_status status; /* as first seen: do not go by its state */
    struct memory_map *map;
    uint64_t map_revision; /* the emulator's, when `map` was made */
    bool unconfirmed;      /* its console has a name, but its memory did not match when probed */
    int64_t probed;        /* when it last was */
    unsigned closings;     /* the session's, when it was found */
    bool stale;            /* its generation was seen to have ended */
};

struct game *game_new(struct emu *emu, const struct emu_status *status);
struct game *game_ref(struct game *game);
void game_unref(struct game *game);

typedef struct game game_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(game_t, game_unref)
