#include "emulator/control.h"

#include "emulator/judge.h"
#include "emulator/private.h"

#include <string.h>

bool emu_lock(struct emu *emu, struct emu_error *err)
{
    return action_lock_take(&emu->lock, err);
}

void emu_unlock(struct emu *emu)
{
    action_lock_release(&emu->lock);
}

bool emu_begin_change(struct emu *emu, struct emu_error *err)
{
    if (!emu_may_change(emu, err) || !emu_lock(emu, err))
        return false;
    emu->changes++;
    return true;
}

bool emu_end_change(struct emu *emu, bool ok)
{
    emu->changes++;
    emu_unlock(emu);
    return ok;
}

bool emu_end_jump(struct emu *emu, bool ok)
{
    if (ok)
        emu_tell_deed(emu, EMU_JUMPED);
    return emu_end_change(emu, ok);
}

bool emu_pause(struct emu *emu, bool paused, bool *was_paused, struct emu_error *err)
{
    bool unused = false;
    if (!emu_begin_change(emu, err))
        return false;
    bool ok = emu->type->pause(emu->backend, paused, was_paused ? was_paused : &unused, err);
    if (ok && !paused)
        emu_tell_deed(emu, EMU_RESUMED);
    return emu_end_change(emu, ok);
}

bool emu_toggle_pause(struct emu *emu, struct emu_error *err)
{
    struct emu_status status;
    return emu_begin_change(emu, err) &&
           emu_end_change(emu, emu_status(emu, &status, err) &&
                                   emu_pause(emu, status.state != EMU_STATE_PAUSED, NULL, err));
}

bool emu_reset(struct emu *emu, struct emu_error *err)
{
    return emu_offers(emu, emu->type->reset, "reset", err) && emu_begin_change(emu, err) &&
           emu_end_jump(emu, emu->type->reset(emu->backend, err));
}

static bool offers_states(const struct emu *emu, struct emu_error *err)
{
    return emu_offers(emu, emu->type->states, "save and load states", err);
}

static bool check_slot(int slot, struct emu_error *err)
{
    if (slot < 0 || slot > EMU_SLOT_MAX)
        return emu_fail(err, EMU_RANGE, "the slot must be from 0 to %d, not %d", EMU_SLOT_MAX,
                        slot);
    return true;
}

bool emu_save(struct emu *emu, int slot, struct emu_error *err)
{
    return offers_states(emu, err) && (slot == EMU_SLOT_CURRENT || check_slot(slot, err)) &&
           emu_begin_change(emu, err) &&
           emu_end_change(emu, emu->type->states->save(emu->backend, slot, err));
}

bool emu_load(struct emu *emu, int slot, struct emu_error *err)
{
    return offers_states(emu, err) && (slot == EMU_SLOT_CURRENT || check_slot(slot, err)) &&
           emu_begin_change(emu, err) &&
           emu_end_jump(emu, emu->type->states->load(emu->backend, slot, err));
}

bool emu_slots(struct emu *emu, const struct emu_status *status, struct emu_slots *slots,
               struct emu_error *err)
{
    return offers_states(emu, err) && emu->type->states->describe(emu->backend, status, slots, err);
}

bool emu_select_slot(struct emu *emu, int slot, struct emu_error *err)
{
    return offers_states(emu, err) && check_slot(slot, err) && emu_begin_change(emu, err) &&
           emu_end_change(emu, emu->type->states->select(emu->backend, slot, false, err));
}

bool emu_shift_slot(struct emu *emu, int by, struct emu_error *err)
{
    return offers_states(emu, err) && emu_begin_change(emu, err) &&
           emu_end_change(emu, emu->type->states->select(emu->backend, by, true, err));
}

bool emu_message(struct emu *emu, const char *line, struct emu_error *err)
{
    if (!emu_offers(emu, emu->type->message, "show a message", err))
        return false;
    if (!*line)
        return emu_fail(err, EMU_INVALID, "the message is empty");
    if (strlen(line) > EMU_MESSAGE_LIMIT)
        return emu_fail(err, EMU_INVALID, "a message holds at most %d bytes", EMU_MESSAGE_LIMIT);
    if (!g_utf8_validate(line, -1, NULL))
        return emu_fail(err, EMU_INVALID, "the message is not valid UTF-8");
    for (const char *c = line; *c; c++) {
        if (g_ascii_iscntrl(*c))
            return emu_fail(err, EMU_INVALID,
                            "a message is one line, without line feeds or control characters");
    }
    return emu_may_change(emu, err) && emu->type->message(emu->backend, line, err);
}

bool emu_screenshot(struct emu *emu, GBytes **png, struct emu_error *err)
{
    if (!emu_offers(emu, emu->type->screenshot, "take a picture", err))
        return false;
    if ((!png && !emu_may_change(emu, err)) || !emu_lock(emu, err))
        return false;
    bool ok = emu->type->screenshot(emu->backend, png, err);
    emu_unlock(emu);
    return ok;
}

bool emu_hold(struct emu *emu, int player, uint16_t buttons, struct emu_error *err)
{
    if (player < 0 || player >= EMU_PLAYERS)
        return emu_fail(err, EMU_RANGE, "the player must be from 1 to %d", EMU_PLAYERS);
    if (!emu_begin_change(emu, err))
        return false;
    bool ok = emu->type->hold(emu->backend, player, buttons, err);
    emu->holding[player] = buttons != 0 || (!ok && emu->holding[player]);
    return emu_end_change(emu, ok);
}

bool emu_held(struct emu *emu, int player, uint16_t *buttons, struct emu_error *err)
{
    return emu->type->held(emu->backend, player, buttons, err);
}
