/* Files on disk: bounded reads, atomic writes, and the folder for stored data. What does not take a
 * loop blocks its thread: leave large files and file_write to the worker (work.h). */
#pragma once

#include "base/loop.h"

/* The whole of a regular file, with a NUL after its last byte. Fails with EMU_TOO_BIG, unread,
 * past `limit` bytes. Never blocks on a pipe or a device. */
GString *file_read(const char *path, size_t limit, struct emu_error *err);

WAITS GString *file_read_on_worker(struct loop *loop, const char *path, size_t limit,
                                   struct emu_error *err);

/* Replaces `path` in one step, creating its folders: a crash or a full disk leaves the old file. */
bool file_write(const char *path, const void *data, size_t length, struct emu_error *err);

/* The same without waiting for the disk, for what need not outlive the machine's uptime. */
bool file_write_unsynced(const char *path, const void *data, size_t length, struct emu_error *err);

/* Has the worker remove it. A missing file is EMU_NOT_FOUND. */
WAITS bool file_remove(struct loop *loop, const char *path, struct emu_error *err);

/* $XDG_STATE_HOME/emufs, else ~/.local/state/emufs. It may not exist yet. */
char *file_state_folder(void);
