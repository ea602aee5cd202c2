/* The running game and all who look on: what happens around each frame and each change. */
#pragma once

#include "backends/libretro/host/peer.h"
#include "backends/libretro/host/save_mirror.h"

struct stage {
    struct lr_board *board;
    struct save_mirror *mirror; /* NULL without a battery save */
    GPtrArray *peers;
    const struct peer *holders[EMU_PLAYERS]; /* who last set each pad */
    struct judge *judge;                     /* of achievements; NULL until they are used */
    uint64_t sizes;                          /* of the blocks, as one number to compare */
};

void stage_run_frame(struct stage *stage);

/* Undoes what the last frame did to frozen values, which watches and conditions have seen. */
void stage_write_frozen(struct stage *stage);

/* After anything else that changed the game's memory. */
void stage_changed(struct stage *stage);

void stage_hold(struct stage *stage, const struct peer *peer, int player, uint16_t buttons);

/* Whether the next frame should wait for a client. */
bool stage_is_held_up(const struct stage *stage);

/* Frees it, and releases the buttons that it held. */
void stage_remove_peer(struct stage *stage, unsigned index);
