#include "emulator/standing.h"

#include "emulator/private.h"

enum emu_keeps emu_keeps(const struct emu *emu)
{
    if (!emu->type->standing)
        return EMU_KEEPS_NOTHING;
    return emu->type->standing->samples ? EMU_KEEPS_ALL : EMU_KEEPS_FREEZES;
}

bool emu_stand(struct emu *emu, const struct emu_standing *standing, struct emu_error *err)
{
    for (unsigned i = 0; i < standing->bindings->len; i++) {
        const struct binding *binding = standing->bindings->pdata[i];
        if (binding->wanted && !emu_may_change(emu, err))
            return false;
    }
    return !emu->type->standing || emu->type->standing->replace(emu->backend, standing, err);
}
