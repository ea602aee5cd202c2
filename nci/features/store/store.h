/* What users keep, on disk: a folder for each game, of files that state their format and version.
 * docs/formats.md describes them. */
#pragma once

#include "features/game/running.h"

/* The game's folder's name. Fails under --no-status, where the game is not known. */
char *store_key(const struct game *game, struct emu_error *err);

/* The path of `name` in the game's folder, which may not exist yet. */
char *store_path(const struct game *game, const char *name, struct emu_error *err);

/* Checks that `content` starts with the line "emufs-FORMAT VERSION", and returns what follows it.
 * Anything else is reported as damaged or as too new, naming `path`. */
const char *store_check_header(const GString *content, const char *format, unsigned version,
                               const char *path, struct emu_error *err);

/* Fails, saying that `path` is damaged and was left as it is. */
bool store_damaged(const char *path, const char *how, struct emu_error *err);

/* Tells whether a file, or a folder's list of names, has changed since it was read. */
struct store_stamp {
    uint64_t inode, size;
    int64_t changed;
};

/* All zeros if there is no such file. */
struct store_stamp store_stamp_of(const char *path);
bool store_stamp_equal(struct store_stamp a, struct store_stamp b);

/* Keeps other tasks and processes from changing the game's files; returns what store_unlock takes,
 * or -1. Hold it from reading a file to replacing it, and do not wait for the emulator meanwhile.
 */
WAITS int store_lock(struct session *session, const struct game *game, struct emu_error *err);
void store_unlock(struct session *session, int lock);

/* The order of an array of names, for g_ptr_array_sort. */
int store_by_name(const void *a, const void *b);

/* Appends the names in a folder that are not hidden, sorted. A missing folder has none. */
void store_list(const char *folder, GPtrArray *names);
