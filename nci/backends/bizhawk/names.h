/* Naming a game's domains as regions. */
#pragma once

#include "backends/bizhawk/wire.h"

/* Sets the `region` of each of `domains` from its `name` and `main`; no two come out the same. */
void bz_name_regions(const char *system, struct bz_domain *domains, size_t count);
