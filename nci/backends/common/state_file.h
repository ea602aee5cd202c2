/* A save state as a file that RetroArch loads, with no I/O. docs/formats.md has the layout. */
#pragma once

#include "backends/common/raw_picture.h"
#include "base/error.h"

#define LR_STATE_LIMIT ((size_t)256 * 1024 * 1024) /* uncompressed */

struct lr_block {
    const void *data;
    size_t size; /* 0 if there is none */
};

/* Owns nothing. */
struct lr_state {
    struct lr_block core; /* retro_serialize's bytes */

    /* RetroArch's own states have none of the rest, which is then all zero. */
    bool ours;
    uint64_t frame;
    uint32_t crc32;        /* the ROM's */
    char core_name[64];    /* its library_name */
    char core_version[64]; /* its library_version */
    struct lr_picture picture;
    struct lr_block save_ram, clock; /* RETRO_MEMORY_SAVE_RAM and RETRO_MEMORY_RTC */
};

/* Not compressed, and always with the parts of our own, whatever `ours` says. */
GBytes *lr_state_encode(const struct lr_state *state);

/* Reads ours or RetroArch's, compressed or not. Returns the bytes that `state` points into, to be
 * unreferenced after it. A cut or damaged file is EMU_INVALID. RetroArch's uncompressed states have
 * no checksum, so their `core` may still be anything. */
GBytes *lr_state_decode(GBytes *file, struct lr_state *state, struct emu_error *err);
