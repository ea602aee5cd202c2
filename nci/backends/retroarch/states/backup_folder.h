/* The folder in emufs's store that holds the copies of one game's files, and their journal.
 *
 * The copies outlast an action, so that the next need only copy what has changed. While one is
 * under way, a hidden link among the states leads here: a process with another store finds it so.
 */
#pragma once

#include "backends/retroarch/states/places.h"

struct ra_backup_folder {
    char *path;
    char *link;
    int lock;
};

/* The two that a journal could have been left in: where the link leads, and our own. Each needs
 * ra_backup_folder_release, even after a failure. Taking the first leaves `path` NULL if there is
 * no link. */
WAITS bool ra_backup_folder_take_linked(struct ra_backup_folder *folder, struct loop *loop,
                                        const struct ra_places *places, struct emu_error *err);
WAITS bool ra_backup_folder_take_own(struct ra_backup_folder *folder, struct loop *loop,
                                     const struct ra_places *places, struct emu_error *err);

/* Whether it lies among the states, for want of a store. */
bool ra_backup_folder_is_makeshift(const struct ra_backup_folder *folder);

/* Whether an action is under way, or was cut short. */
bool ra_backup_folder_in_use(const struct ra_places *places);

/* Removes the link, and all but the copies that `wanted` has as values. `wanted` may be NULL. */
void ra_backup_folder_tidy(const struct ra_backup_folder *folder, GHashTable *wanted);

void ra_backup_folder_release(struct ra_backup_folder *folder);

/* Waits for the lock on the folder at `path`, which it creates if `create`. Returns the descriptor
 * that holds the lock, or -1. */
WAITS int ra_backup_folder_lock(struct loop *loop, const char *path, bool create,
                                struct emu_error *err);
