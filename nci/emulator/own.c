#include "emulator/own.h"

#include "emulator/control.h"
#include "emulator/private.h"

bool emu_own_request(struct emu *emu, const struct backend_type *type, enum emu_effect effect,
                     emu_own_fn *fn, void *request, struct emu_error *err)
{
    if (!emu_offers(emu, emu->type == type, "do this", err))
        return false;
    if (effect == EMU_LOOKS)
        return fn(emu->backend, request, err);
    if (!emu_may_change(emu, err) || (effect == EMU_ACTS && !emu_lock(emu, err)))
        return false;

    emu->changes++;
    bool ok = fn(emu->backend, request, err);
    emu->changes++;
    if (effect == EMU_ACTS)
        emu_unlock(emu);
    return ok;
}
