/* Requests in BizHawk's own terms: its names for memories and buttons, and paths on its machine. */
#pragma once

#include "backends/bizhawk/wire.h"

/* Bytes of a domain, all moved or none. A write may patch ROM. */
struct bz_access {
    const char *domain; /* the emulator's name for it; NULL or empty for the current one */
    bool write;
    uint32_t address;
    size_t length;
    uint8_t *data;
};

/* The parts that are set are done in this order, up to the first failure. Nothing else runs in the
 * emulator between them, but for the frame. */
struct bz_batch {
    const char *load, *save; /* state files */
    const struct bz_press *presses;
    size_t press_count;
    bool step; /* run one frame of a paused game */
    struct bz_access *accesses;
    size_t access_count;
    const char *picture_path; /* where to leave a picture */
    GBytes **png;             /* where to return one */
};
