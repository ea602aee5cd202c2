/* Handing the standing list, of all watched and frozen values, to a back end that keeps one. */
#pragma once

#include "emulator/emu.h"

enum emu_keeps {
    EMU_KEEPS_NOTHING, /* the caller writes and reads the values every frame */
    EMU_KEEPS_FREEZES, /* the caller reads, and gives the list again whenever pointers may have
                          moved */
    EMU_KEEPS_ALL,
};

enum emu_keeps emu_keeps(const struct emu *emu);

/* Replaces the list, unless the back end keeps nothing. It drops the list when this process ends or
 * the list's generation does. After a failure it may have either list. */
WAITS bool emu_stand(struct emu *emu, const struct emu_standing *standing, struct emu_error *err);
