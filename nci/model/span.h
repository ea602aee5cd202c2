/* Address spaces, and runs of bytes in them as the emulator stores them. */
#pragma once

#include "base/error.h"

#include <stdint.h>

/* Address spaces. A back end numbers any further ones of its own from EMU_SPACE_DOMAINS. */
enum emu_space {
    EMU_SPACE_MEM, /* the bus */
    EMU_SPACE_RAM, /* RetroArch's CHEEVOS space */
    EMU_SPACE_DOMAINS,
};

#define EMU_SPACE_LIMIT ((uint64_t)1 << 32)

/* A run of bytes to read or to write. */
struct emu_span {
    int space;
    bool write;
    bool one_block; /* for a read of a few bytes: stop where the core's own block does */
    uint64_t address;
    size_t length;
    uint8_t *data; /* left unchanged by a write */

    size_t done;        /* out: the bytes moved, from the start */
    enum emu_code stop; /* out: why `done` fell short of `length`; see emu_span_error */
};

/* Says why `span` stopped short, and returns false. */
bool emu_span_error(const struct emu_span *span, struct emu_error *err);
