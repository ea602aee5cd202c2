#include "backends/bizhawk/bizhawk.h"

#include "model/bizhawk_names.h"

bool bz_ask_info(struct bz *bz, struct bz_info *info, struct emu_error *err)
{
    g_auto(bz_call) call = bz_call_new(false);
    bz_put_info(call.batch);
    return bz_link_run(bz->link, &call, err) && bz_take_info(&call.results, info, err);
}

void bz_status_of(const struct bz_info *info, struct emu_status *status)
{
    *status = (struct emu_status){
        .state = EMU_STATE_CONTENTLESS, .has_frame = true, .frame = info->frame};
    g_strlcpy(status->version, info->version, sizeof status->version);
    if (!info->loaded)
        return;
    status->state = info->paused ? EMU_STATE_PAUSED : EMU_STATE_PLAYING;
    g_strlcpy(status->system, bizhawk_system_id(info->system), sizeof status->system);
    g_strlcpy(status->game, info->name, sizeof status->game);
    g_strlcpy(status->hash, info->hash, sizeof status->hash);
}

bool bz_do(struct bz *bz, struct bz_call *call, struct emu_error *err)
{
    struct bz_bytes body;
    return bz_link_run(bz->link, call, err) && bz_take_result(&call->results, &body, err);
}
