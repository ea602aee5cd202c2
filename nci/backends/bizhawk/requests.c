#include "backends/bizhawk/requests.h"

#include "backends/bizhawk/backend.h"
#include "backends/bizhawk/controls.h"
#include "backends/bizhawk/memory.h"
#include "emulator/control.h"
#include "emulator/judge.h"
#include "emulator/own.h"

static enum emu_effect effect_of(const struct bz_batch *batch)
{
    if (batch->load || batch->save || batch->press_count > 0 || batch->step)
        return EMU_ACTS;
    bool changes = batch->picture_path != NULL;
    for (size_t i = 0; i < batch->access_count; i++)
        changes |= batch->accesses[i].write;
    return changes ? EMU_CHANGES : EMU_LOOKS;
}

static bool run_batch(void *backend, void *batch, struct emu_error *err)
{
    return bz_run_batch(backend, batch, err);
}

bool bz_request_batch(struct emu *emu, struct bz_batch *batch, struct emu_error *err)
{
    if (!batch->load && !batch->step)
        return emu_own_request(emu, &bz_backend, effect_of(batch), run_batch, batch, err);
    if (!emu_may_change(emu, err) || !emu_lock(emu, err))
        return false;
    bool ok = emu_own_request(emu, &bz_backend, EMU_ACTS, run_batch, batch, err);
    if (ok)
        emu_tell_deed(emu, batch->load ? EMU_JUMPED : EMU_STEPPED);
    emu_unlock(emu);
    return ok;
}

struct domains_request {
    struct bz_info *info;
    GArray *found;
};

static bool ask_domains(void *backend, void *data, struct emu_error *err)
{
    struct domains_request *request = data;
    request->found = bz_ask_domains(backend, request->info, err);
    return request->found != NULL;
}

GArray *bz_request_domains(struct emu *emu, struct bz_info *info, struct emu_error *err)
{
    struct domains_request request = {.info = info};
    emu_own_request(emu, &bz_backend, EMU_LOOKS, ask_domains, &request, err);
    return request.found;
}
