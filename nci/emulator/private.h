/* The inside of struct emu, for the files of this folder. */
#pragma once

#include "emulator/action_lock.h"
#include "emulator/backend.h"

struct emu {
    struct loop *loop;
    const struct emu_options *options;
    const struct backend_type *type;
    void *backend;
    struct action_lock lock;
    uint64_t changes;
    bool holding[EMU_PLAYERS]; /* this process may have left buttons down */
};
