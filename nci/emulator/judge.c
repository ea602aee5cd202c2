#include "emulator/judge.h"

#include "emulator/private.h"

bool emu_has_judge(const struct emu *emu)
{
    return emu->type->judge != NULL;
}

bool emu_ask_judge(struct emu *emu, const struct emu_judge_request *request, char **reply,
                   struct emu_error *err)
{
    return emu->type->judge(emu->backend, request, reply, err);
}

void emu_on_deed(struct emu *emu, emu_deed_fn *fn, void *data)
{
    emu->on_deed = fn;
    emu->deed_data = data;
}

bool emu_is_acting(const struct emu *emu)
{
    return emu->lock.queue.length > 0;
}

void emu_tell_deed(struct emu *emu, enum emu_deed deed)
{
    if (emu->on_deed)
        emu->on_deed(emu->deed_data, deed);
}
