/* BizHawk's names for consoles and memories, in our terms. */
#pragma once

#include "backends/bizhawk/wire.h"

/* Our id for the console, or BizHawk's own where we have none. */
const char *bz_system_id(const char *system);

/* BizHawk's id for our console, or NULL. */
const char *bz_system_name(const char *console);

/* Our region for a domain of our console, and the reverse; NULL where only case sets them apart. */
const char *bz_usual_region(const char *console, const char *domain);
const char *bz_usual_domain(const char *console, const char *region);

/* The domain that is the main processor's bus. */
const char *bz_main_bus(const char *console);

/* Whether the name is that of a cartridge's or a console's ROM, which BizHawk lets anyone write. */
bool bz_is_rom(const char *domain);

/* Sets the `region` of each of `domains` from its `name` and `main`; no two come out the same. */
void bz_name_regions(const char *system, struct emu_domain *domains, size_t count);
