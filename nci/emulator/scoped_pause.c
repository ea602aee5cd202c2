#include "emulator/scoped_pause.h"

#include "emulator/control.h"

bool scoped_pause_begin(struct scoped_pause *pause, struct emu *emu, struct emu_error *err)
{
    *pause = (struct scoped_pause){.emu = emu};
    if (!emu_lock(emu, err))
        return false;

    struct emu_status status;
    bool was_paused = true;
    bool ok = false;
    /* Interrupted half way, the pause could take effect with nobody to end it. */
    task_shield(emu_loop(emu));
    if (!emu_options(emu)->read_only)
        ok = emu_pause(emu, true, &was_paused, err);
    else if (emu_status(emu, &status, err))
        ok = status.state == EMU_STATE_PAUSED ||
             emu_fail(err, EMU_READ_ONLY,
                      "to show one frame this needs a pause, which --read-only forbids; pause the "
                      "game yourself, or take less memory");
    task_unshield(emu_loop(emu));
    pause->resume = !was_paused;
    if (!ok)
        emu_unlock(emu);
    return ok;
}

bool scoped_pause_end(struct scoped_pause *pause, bool ok, struct emu_error *err)
{
    struct loop *loop = emu_loop(pause->emu);
    task_shield(loop);
    if (pause->resume)
        ok = emu_pause(pause->emu, false, NULL, ok ? err : NULL) && ok;
    task_unshield(loop);
    emu_unlock(pause->emu);
    return ok;
}
