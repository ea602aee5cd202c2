/* The states and pictures that RetroArch writes, as files: judging them, and copying them. */
#pragma once

#include "base/error.h"

#include <stdint.h>

/* Differs once the file is written or replaced, and is fit for a file name. NULL if there is no
 * such file. To be freed. */
char *ra_files_stamp(const char *path);

/* The bytes that the file takes on its disk; 0 if there is no such file. */
uint64_t ra_files_footprint(const char *path);

/* The bytes free on the disk of `path`; UINT64_MAX where that does not tell. */
uint64_t ra_files_room(const char *path);

/* Whether the file is not to be written, even by root, or cannot be. */
bool ra_files_protected(const char *path);

bool ra_files_state_is_whole(const char *path);
bool ra_files_png_is_whole(const char *path);

enum ra_copy_flag {
    RA_COPY_TIME = 1 << 0, /* of modification */
    RA_COPY_SYNC = 1 << 1,
};

/* Writes in place, as RetroArch does, so that the file keeps its mode and its hard links. `to` must
 * not be a symbolic link. */
bool ra_files_copy(const char *from, const char *to, unsigned flags, struct emu_error *err);

/* So that new and removed names outlive a power cut. Not every filesystem can. */
void ra_files_sync_folder(const char *folder);
