/* The memory that a judge in our own process reads, fetched from the emulator in small blocks.
 *
 * A block that is asked for and not there is noted, and comes with the next fetch. One that goes
 * unused for a few frames is dropped. */
#pragma once

#include "features/game/game.h"
#include "model/achievements/sight.h"

struct fetched *fetched_new(void);
void fetched_free(struct fetched *fetched);

/* A sight_find_fn. */
bool fetched_find(struct fetched *fetched, const struct sight_range *range, uint32_t offset,
                  struct sight_stretch *stretch);

/* Whether a block was asked for that has not been fetched. */
bool fetched_lacks(const struct fetched *fetched);

/* Reads all blocks, or only those that are lacking, and the status with them. */
WAITS bool fetched_read(struct fetched *fetched, const struct game *game, bool all,
                        struct emu_status *status, struct emu_error *err);

/* Counts the reads that found a block changed. */
uint64_t fetched_changes(const struct fetched *fetched);

/* After each frame that was evaluated. */
void fetched_age(struct fetched *fetched);
