/* Large stretches of memory, as they were in one frame. */
#pragma once

#include "features/game/memory.h"

#define CAPTURE_LIMIT ((size_t)32 * 1024 * 1024)

/* A stretch of a region, of ram, or of the bus. */
struct area {
    char base[64]; /* as in a PLACE; empty for the bus */
    uint64_t offset;
    size_t size;
    struct location start;
};

/* Returns an array of struct area. `scope` is regions, "ram", or ranges with both ends included
 * ("wram:0x100..0x1ff", "0xC000..0xCFFF"), between blanks or commas. Nothing, or "all", is the
 * writable RAM regions; or ram, where the console is unknown. "work" is those of them that are
 * neither save RAM nor video RAM. */
GArray *capture_areas(const struct game *game, const char *scope, struct emu_error *err);

size_t capture_size(const GArray *areas);

/* Memory for a capture; fails instead of aborting when there is not enough. */
uint8_t *capture_allocate(size_t size, struct emu_error *err);

/* Reads the areas into `data`, one after the other. If they do not fit one exchange, then with
 * `may_pause` the game is paused meanwhile, and without it the bytes are of several frames. */
WAITS bool capture_read(struct game *game, const GArray *areas, bool may_pause, uint8_t *data,
                        struct emu_error *err);

/* Writes whole regions back while the game is paused. If they differ where the core's map allows no
 * write, it fails having written nothing. */
WAITS bool capture_write(struct game *game, const GArray *areas, const uint8_t *data,
                         struct emu_error *err);

/* Appends the PLACE of the byte at `offset` into the area. */
void area_name_place(const struct area *area, size_t offset, GString *out);
