#include "emulator/picture.h"

#include "emulator/control.h"
#include "emulator/private.h"

bool emu_picture(struct emu *emu, struct emu_picture *picture, struct emu_error *err)
{
    if (!emu->type->picture)
        return emu_screenshot(emu, &picture->png, err);
    if (!emu_lock(emu, err))
        return false;
    bool ok = emu->type->picture(emu->backend, picture, err);
    emu_unlock(emu);
    return ok;
}

bool emu_check_picture(struct emu *emu, struct emu_error *err)
{
    if (!emu_offers(emu, emu->type->screenshot, "take a picture", err))
        return false;
    return !emu->type->check_picture || emu->type->check_picture(emu->backend, err);
}
