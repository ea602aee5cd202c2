#include "emulator/errand.h"

#include "emulator/control.h"
#include "emulator/private.h"

static bool lacks(const struct emu *emu, struct emu_error *err)
{
    return emu_fail(err, EMU_UNSUPPORTED, "%s cannot do this", emu_name(emu));
}

bool emu_details(struct emu *emu, struct emu_details *details, struct emu_error *err)
{
    return emu->type->details ? emu->type->details(emu->backend, details, err) : lacks(emu, err);
}

bool emu_errand(struct emu *emu, struct emu_errand *errand, struct emu_error *err)
{
    bool controls = errand->load || errand->save || errand->press_count > 0 || errand->step;
    bool changes = controls || errand->picture_path;
    for (size_t i = 0; i < errand->access_count; i++)
        changes |= errand->accesses[i].write;
    if (!emu->type->errand)
        return lacks(emu, err);
    if ((changes && !emu_may_change(emu, err)) || (controls && !emu_lock(emu, err)))
        return false;

    emu->changes += changes;
    bool ok = emu->type->errand(emu->backend, errand, err);
    emu->changes += changes;
    if (controls)
        emu_unlock(emu);
    return ok;
}
