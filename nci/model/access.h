/* A read or a write in the console's own byte order, and the spans that store it. */
#pragma once

#include "model/memory_map.h"

struct access {
    struct location at;
    size_t length;
    uint8_t *data;
    bool write;
    struct emu_span stopped; /* out: with `stop` set if not all was moved; see emu_span_error */
};

/* Appends the spans that store `access`. They point into `stored`, a buffer of the same
 * length, which is filled for a write. */
void access_to_spans(const struct access *access, uint8_t *stored, GArray *spans);

/* Takes the outcome from the access's first span on, and returns the span after its last. */
const struct emu_span *access_from_spans(struct access *access, const struct emu_span *span);
