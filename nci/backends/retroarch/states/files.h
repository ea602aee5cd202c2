/* The state files and pictures that RetroArch writes: their names, and whether they are whole. */
#pragma once

#include "emulator/types.h"

/* The paths of the files whose names start with `prefix`, in `folder` and two levels below, where
 * RetroArch may sort them by core and by content folder. Hidden folders are left out. */
GPtrArray *files_below(const char *folder, const char *prefix);

/* The states of `game`, and their thumbnails. */
GPtrArray *files_of_states(const char *folder, const char *game);

/* Whether `path` names a state of `game` (not a thumbnail), and in which slot. */
bool files_slot_of(const char *path, const char *game, int *slot);

/* The state of `slot` in the same folder as `sibling`. */
char *files_state_path(const char *sibling, const char *game, int slot);

/* Microseconds of real time; -1 if there is no such file. */
int64_t files_modified(const char *path);

/* The bytes that the file takes on its disk; 0 if there is no such file. */
uint64_t files_footprint(const char *path);

/* The bytes free on the disk of `path`; UINT64_MAX where that does not tell. */
uint64_t files_room(const char *path);

bool files_state_is_whole(const char *path);
bool files_png_is_whole(const char *path);

/* Copies the content and the modification time, replacing `to` in one step by way of `draft`. */
bool files_copy(const char *from, const char *draft, const char *to, struct emu_error *err);
