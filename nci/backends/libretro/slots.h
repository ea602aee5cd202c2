/* Numbered slots: files in our own state folder, by core and by the game's name. So a rebuilt ROM
 * finds those of the build before it. */
#pragma once

#include "emulator/backend.h"

extern const struct backend_states lr_slots;
