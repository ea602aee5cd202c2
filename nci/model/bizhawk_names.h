/* BizHawk's names for consoles and memories, in our terms. Its watch lists use them whichever
 * emulator runs. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Our id for the console, or BizHawk's own where we have none. */
const char *bizhawk_system_id(const char *system);

/* BizHawk's id for our console, or NULL. */
const char *bizhawk_system_name(const char *console);

/* Our region for a domain of our console, and the reverse; NULL where only case sets them apart. */
const char *bizhawk_usual_region(const char *console, const char *domain);
const char *bizhawk_usual_domain(const char *console, const char *region);

/* The domain that is the main processor's bus. */
const char *bizhawk_main_bus(const char *console);

/* Whether the name is that of a cartridge's or a console's ROM, which BizHawk lets anyone write. */
bool bizhawk_is_rom(const char *domain);
