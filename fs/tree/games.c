/* ctl/game, ctl/speed and frame. */
#include "features/play/games.h"

#include "emulator/games.h"
#include "features/loading.h"
#include "tree/tree.h"

#include <inttypes.h>

bool game_render(struct call *call, GString *out)
{
    g_autofree char *path = NULL;
    if (!emu_game_path(call->emu, &path, &call->err))
        return false;
    g_string_append_printf(out, "%s\n", path);
    return true;
}

bool game_apply(struct call *call, const char *text)
{
    if (!loading_load(call->session, *text ? text : NULL, &call->err))
        return false;
    if (call->session->names_warning)
        call_warn(call, call->session->names_warning);
    return true;
}

bool speed_render(struct call *call, GString *out)
{
    g_autofree char *speed = games_speed(call->session, &call->err);
    if (speed)
        g_string_append_printf(out, "%s\n", speed);
    return speed != NULL;
}

bool speed_apply(struct call *call, const char *text)
{
    return games_set_speed(call->session, text, &call->err);
}

bool frame_render(struct call *call, GString *out)
{
    uint64_t frame = 0;
    if (!emu_frame(call->emu, &frame, &call->err))
        return false;
    g_string_append_printf(out, "%" PRIu64 "\n", frame);
    return true;
}
