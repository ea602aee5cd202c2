#include "emulator/states.h"

#include "emulator/private.h"

static bool offers_bytes(const struct emu *emu, struct emu_error *err)
{
    return emu_offers(emu, emu->type->state_bytes, "keep states by name", err);
}

bool emu_save_bytes(struct emu *emu, GBytes **state, struct emu_error *err)
{
    return offers_bytes(emu, err) && emu_begin_change(emu, err) &&
           emu_end_change(emu, emu->type->state_bytes->save(emu->backend, state, err));
}

bool emu_check_save_bytes(struct emu *emu, struct emu_error *err)
{
    if (!offers_bytes(emu, err) || !emu_may_change(emu, err))
        return false;
    return !emu->type->state_bytes->check_save ||
           emu->type->state_bytes->check_save(emu->backend, err);
}

bool emu_load_bytes(struct emu *emu, GBytes *state, const char *key, struct emu_error *err)
{
    return offers_bytes(emu, err) && emu_begin_change(emu, err) &&
           emu_end_jump(emu, emu->type->state_bytes->load(emu->backend, state, key, err));
}

bool emu_load_cached(struct emu *emu, const char *key, bool *found, struct emu_error *err)
{
    *found = false;
    if (!offers_bytes(emu, err))
        return false;
    if (!emu->type->state_bytes->load_cached)
        return true;
    if (!emu_begin_change(emu, err))
        return false;
    bool ok = emu->type->state_bytes->load_cached(emu->backend, key, found, err);
    return *found ? emu_end_jump(emu, ok) : emu_end_change(emu, ok);
}

bool emu_check_bytes(struct emu *emu, GBytes *state, struct emu_error *err)
{
    if (!offers_bytes(emu, err))
        return false;
    return !emu->type->state_bytes->check ||
           emu->type->state_bytes->check(emu->backend, state, err);
}

const char *emu_state_format(const struct emu *emu)
{
    const struct backend_state_bytes *bytes = emu->type->state_bytes;
    return bytes && bytes->format ? bytes->format : "retroarch";
}

bool emu_state_core(struct emu *emu, char **name, struct emu_error *err)
{
    const struct backend_state_bytes *bytes = emu->type->state_bytes;
    *name = NULL;
    return !bytes || !bytes->core || bytes->core(emu->backend, name, err);
}

bool emu_occupied_slots(struct emu *emu, GArray *slots, struct emu_error *err)
{
    const struct backend_states *states = emu->type->states;
    return !states || !states->occupied || states->occupied(emu->backend, slots, err);
}

bool emu_read_slot(struct emu *emu, int slot, GBytes **state, struct emu_error *err)
{
    const struct backend_states *states = emu->type->states;
    if (!states || !states->read)
        return emu_offers(emu, false, "show the file of a slot", err);
    return states->read(emu->backend, slot, state, err);
}

const char *emu_load_warning(const struct emu *emu)
{
    const struct backend_states *states = emu->type->states;
    return states && states->warning ? states->warning(emu->backend) : NULL;
}
