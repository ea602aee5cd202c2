/* The shape of the CHEEVOS space.
 *
 * RetroArch checks only the first address of a request there, and runs on into its own heap past
 * the end of a block. So the space is mapped with one-byte reads, which are always safe, and no
 * request crosses a place where two blocks could meet. */
#pragma once

#include "backends/retroarch/link/link.h"

struct ra_ramspace {
    struct ra_link *link;
    GArray *joints;    /* where blocks may meet, besides the multiples of 2 KiB */
    GArray *edges;     /* start and end of each mapped stretch, in order; NULL until mapped */
    int64_t confirmed; /* when the end was last seen where `edges` has it */
};

void ra_ramspace_init(struct ra_ramspace *space, struct ra_link *link);
void ra_ramspace_clear(struct ra_ramspace *space);

/* Checks the edges against the running game, and maps the space anew if they are unknown or off. */
WAITS bool ra_ramspace_refresh(struct ra_ramspace *space, struct emu_error *err);

/* Maps the space anew, looking also at `suspect`, where a reply contradicted the edges. */
WAITS bool ra_ramspace_remap(struct ra_ramspace *space, uint64_t suspect, struct emu_error *err);

/* These need the edges to be known. */
uint64_t ra_ramspace_size(const struct ra_ramspace *space);
bool ra_ramspace_is_fresh(const struct ra_ramspace *space);

/* The end of the mapped stretch that holds `address`; `address` itself if it is unmapped. */
uint64_t ra_ramspace_mapped_until(const struct ra_ramspace *space, uint64_t address);

/* The furthest that a request starting at `address` may reach. */
uint64_t ra_ramspace_next_joint(const struct ra_ramspace *space, uint64_t address);

/* Why the unmapped `address` cannot be reached. */
enum emu_code ra_ramspace_why_not(const struct ra_ramspace *space, uint64_t address);
