/* A copy of the save RAM in memory that the player shares with the keeper. It is always that of a
 * whole frame, and outlives a crash of the core. */
#pragma once

#include "base/error.h"

struct save_mirror;

/* Shared memory of this size, all zero, is an empty one. */
size_t save_mirror_size(void);
void save_mirror_unmap(struct save_mirror *mirror);

/* For one process at a time. Where nothing changed, it costs one comparison and is false. */
bool save_mirror_put(struct save_mirror *mirror, const void *data, size_t size);

GByteArray *save_mirror_get(const struct save_mirror *mirror);
