/* The battery save that --sram names. These functions block, and lr_battery_store waits for the
 * disk. */
#pragma once

#include "base/error.h"

#define LR_BATTERY_LIMIT ((size_t)32 * 1024 * 1024)

struct lr_battery;

/* Becomes the file's one writer, or fails with EMU_BUSY; the claim ends when this process and its
 * forks have closed it or ended. The file need not exist, but its folder must, and be writable.
 * It may not be `game`, the ROM's path. Nothing is written. */
struct lr_battery *lr_battery_open(const char *path, const char *game, struct emu_error *err);
void lr_battery_close(struct lr_battery *battery);

/* At each power-on: reads the file into the core's save RAM. What it does not cover is left. */
bool lr_battery_load(struct lr_battery *battery, void *save_ram, size_t size,
                     struct emu_error *err);

/* Replaces the file in one step if `save_ram` differs from what was last loaded or stored; else it
 * costs one comparison. Fails with EMU_BUSY, and leaves the file, if another program changed it.
 * A file that we did not write is first copied to the store's `replaced`. */
bool lr_battery_store(struct lr_battery *battery, const void *save_ram, size_t size,
                      struct emu_error *err);
