/* Requests in one emulator's own terms, under the same guards as all others. */
#pragma once

#include "emulator/backend.h"
#include "emulator/emu.h"

enum emu_effect {
    EMU_LOOKS,
    EMU_CHANGES, /* refused under --read-only */
    EMU_ACTS,    /* also takes the action lock */
};

typedef bool emu_own_fn(void *backend, void *request, struct emu_error *err);

/* Runs `fn` on the back end. Fails with EMU_UNSUPPORTED unless that is of `type`. */
WAITS bool emu_own_request(struct emu *emu, const struct backend_type *type, enum emu_effect effect,
                           emu_own_fn *fn, void *request, struct emu_error *err);
