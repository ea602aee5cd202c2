/* A loaded game and where its memory is: an unchanging description, replaced when the game is. */
#pragma once

#include "emulator/emu.h"
#include "model/consoles.h"

/* Where some bytes are. With `swap` above 1, the byte that the console has at `address` is stored
 * at address ^ (swap - 1). */
struct location {
    int space;
    uint64_t address;
    unsigned swap;
};

struct region {
    char name[64];
    struct location start;
    uint64_t size;
    unsigned flags; /* enum region_flag */
    bool on_bus;
    uint32_t bus;
};

struct game {
    struct emu *emu;
    struct emu_status status;      /* as first seen: do not go by its state */
    const struct console *console; /* NULL if unknown */
    GArray *regions;
    char *hint;       /* why there are no regions, and what to do; else NULL */
    bool unconfirmed; /* its console has a name, but its memory did not match when probed */
    bool has_map;
    uint64_t ram_size;

    int64_t confirmed; /* when it was last known to be running */
    bool stale;        /* it was seen not to be, or not so laid out */
};

struct game *game_new(struct emu *emu, const struct emu_status *status);
struct game *game_ref(struct game *game);
void game_unref(struct game *game);

typedef struct game game_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(game_t, game_unref)

/* While it is being probed. */
void game_add_region(struct game *game, const struct region_spec *spec, struct location start,
                     uint64_t size);

/* Whether `status` is of this game. Under --no-status one game cannot be told from another. */
bool game_matches(const struct game *game, const struct emu_status *status);

bool game_is_big_endian(const struct game *game);

static inline const struct region *game_region_at(const struct game *game, unsigned index)
{
    return &g_array_index(game->regions, struct region, index);
}

/* Fails with EMU_NOT_FOUND, naming the regions that there are. */
const struct region *game_region(const struct game *game, const char *name, struct emu_error *err);

/* NULL if it was not found. */
const struct region *game_main_ram(const struct game *game);

/* The region that has all `length` bytes at `at`, or NULL. */
const struct region *game_region_holding(const struct game *game, const struct location *at,
                                         size_t length);

/* Finds `length` bytes at `offset` of `base`: a region's name, "ram", or NULL for the bus. Sends
 * nothing. With `writing`, a region known to be read-only is refused. */
bool game_locate(const struct game *game, const char *base, int64_t offset, size_t length,
                 bool writing, struct location *location, struct emu_error *err);
