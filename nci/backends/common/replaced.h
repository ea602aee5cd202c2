/* Overwritten states and battery saves, kept in emufs's store so the player can have them back. */
#pragma once

#include "base/error.h"

/* Keeps a copy of `file`, which is or was at `path`. The oldest make room for it. */
bool ra_replaced_keep(const char *file, const char *path, struct emu_error *err);

/* The same for a file that never changes again, which takes no room where it can be linked. */
bool ra_replaced_keep_copy(const char *copy, const char *path, struct emu_error *err);

/* To be freed. It may not exist yet. */
char *ra_replaced_folder(void);
