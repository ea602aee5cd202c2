/* A named state's file: a header that says where the state belongs, then the emulator's own state
 * file. docs/formats.md has the layout. All of this blocks its thread. */
#pragma once

#include "base/error.h"

#include <stdint.h>

#define STATE_SIZE_LIMIT (256 * 1024 * 1024)
#define STATE_PROGRESS_LIMIT (32 * 1024 * 1024)

struct state_header {
    char game[128]; /* its key in the store */
    char format[32];
    char core[256]; /* percent-encoded; STATE_ANY_CORE if it was not known */
    uint64_t size;
    uint32_t crc32;
    uint64_t progress_size; /* of achievements; 0 for none */
    uint32_t progress_crc32;
};

#define STATE_ANY_CORE "-"

/* Replaces `path` in one step. Sizes and checksums are taken from `state` and `progress`, which
 * may be NULL. */
bool state_file_write(const char *path, const struct state_header *header, GBytes *state,
                      const char *progress, struct emu_error *err);

/* Reads only the start of the file. A missing one is EMU_NOT_FOUND, and a damaged one EMU_IO. */
bool state_file_read_header(const char *path, struct state_header *header, struct emu_error *err);

/* The same, and returns the state once its checksum is seen to be right. `progress`, if set,
 * gets that text or NULL. */
GBytes *state_file_read(const char *path, struct state_header *header, char **progress,
                        struct emu_error *err);
