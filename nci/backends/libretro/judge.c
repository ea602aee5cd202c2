#include "backends/libretro/judge.h"

#include "emulator/status.h"

bool lr_judge(void *backend, const struct emu_judge_request *request, char **reply,
              struct emu_error *err)
{
    struct lr *lr = backend;
    g_autoptr(lr_line) player = lr_player(lr, err);
    if (!player || !emu_require_generation(request->generation, player->generation, err))
        return false;
    lr->judged = *request;
    lr_listen(lr, player);

    g_auto(lr_call) call = lr_call_new(LR_JUDGE);
    call.acts = true;
    lr_put_text(call.request, request->text);
    if (!lr_call_on(lr, player, &call, err))
        return false;
    *reply = g_strdup(lr_get_text(&call.reply.body));
    return true;
}

void lr_judge_take_event(struct lr *lr, struct lr_reader *event)
{
    if (lr->judged.on_event)
        lr->judged.on_event(lr->judged.data, lr_get_text(event));
}
