/* The RAM that a console has and its core does not show. */
#pragma once

#include "model/memory_map.h"

/* The sentence for map_unreached, to be freed; NULL if a probed map lacks nothing. */
char *unreached_describe(const struct memory_map *map);
