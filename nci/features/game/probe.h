/* Small looks at a game's memory, while its map is being made. */
#pragma once

#include "features/game/game.h"

/* The most bytes of one look. */
#define LOOK_LIMIT 256

struct look {
    int space;
    bool one_block; /* stop where the core's own block does */
    uint64_t address;
    size_t length;

    size_t done;
    uint8_t bytes[LOOK_LIMIT];
};

static inline struct look look_at(int space, uint64_t address, size_t length)
{
    return (struct look){.space = space, .address = address, .length = length};
}

/* Tells by `done` how far the block at `bus` runs on, up to `length`. */
static inline struct look look_along(uint64_t bus, size_t length)
{
    return (struct look){
        .space = EMU_SPACE_MEM, .address = bus, .length = length, .one_block = true};
}

/* Takes the looks that are not empty, within one frame if the link allows. Where it does not, what
 * they seem to disprove may be true, so the game is marked to be probed again. */
WAITS bool looks_take(struct game *game, struct look *looks, size_t count, struct emu_error *err);

static inline bool look_is_whole(const struct look *look)
{
    return look->done > 0 && look->done == look->length;
}

/* Whether both found bytes, and the same as far as the shorter goes. */
bool looks_agree(const struct look *a, const struct look *b);

/* Whether it found nothing but `byte`. */
bool look_is_all(const struct look *look, uint8_t byte);
