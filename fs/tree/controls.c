/* ctl/, pad/, trace/ and screen.png. */
#include "base/text.h"
#include "emulator/buttons.h"
#include "emulator/control.h"
#include "emulator/games.h"
#include "emulator/picture.h"
#include "features/play/play.h"
#include "tree/tree.h"

static bool pause_render(struct call *call, GString *out)
{
    struct emu_status status;
    if (!emu_status(call->emu, &status, &call->err) || !emu_require_game(&status, &call->err))
        return false;
    g_string_append_printf(out, "%d\n", status.state == EMU_STATE_PAUSED);
    return true;
}

static bool pause_apply(struct call *call, const char *text)
{
    bool paused = false;
    if (g_ascii_strcasecmp(text, "toggle") == 0)
        return emu_toggle_pause(call->emu, &call->err);
    if (!text_switch(text, &paused))
        return emu_fail(&call->err, EMU_INVALID, "write 1, 0 or toggle, not \"%s\"", text);
    return emu_pause(call->emu, paused, NULL, &call->err);
}

static bool step_apply(struct call *call, const char *text)
{
    int64_t frames = 1;
    return (!*text || text_number(text, "the number of frames", 0, emu_limits(call->emu)->frames,
                                  &frames, &call->err)) &&
           emu_step(call->emu, (uint32_t)frames, &call->err);
}

static bool reset_apply(struct call *call, const char *text)
{
    (void)text;
    return emu_reset(call->emu, &call->err);
}

static bool message_apply(struct call *call, const char *text)
{
    return emu_message(call->emu, text, &call->err);
}

static bool screenshot_apply(struct call *call, const char *text)
{
    (void)text;
    return emu_screenshot(call->emu, NULL, &call->err);
}

bool screen_render(struct call *call, GString *out)
{
    g_auto(emu_picture_t) picture = {0};
    if (!emu_picture(call->emu, &picture, &call->err))
        return false;
    if (picture.caveat)
        call_warn(call, picture.caveat);
    size_t size = 0;
    const char *png = g_bytes_get_data(picture.png, &size);
    g_string_append_len(out, png, (gssize)size);
    return true;
}

static bool play_render(struct call *call, GString *out)
{
    g_string_append_printf(out, "%u\n", call->fs->play_frames);
    return true;
}

static bool play_apply(struct call *call, const char *text)
{
    return play_script(call->session, text, &call->fs->play_frames, &call->err);
}

static bool until_render(struct call *call, GString *out)
{
    g_string_append_printf(out, "%u\n", call->fs->until_frames);
    return true;
}

static bool until_apply(struct call *call, const char *text)
{
    return play_until(call->session, text, &call->fs->until_frames, &call->err);
}

static bool trace_exists(struct call *call)
{
    g_autoptr(GArray) values = value_list_parse(call->inode->name, &call->err);
    return values != NULL;
}

static bool pad_render(struct call *call, GString *out)
{
    uint16_t buttons = 0;
    if (!emu_held(call->emu, call->inode->node->number, &buttons, &call->err))
        return false;
    g_autofree char *names = buttons_format(buttons);
    g_string_append_printf(out, "%s\n", names);
    return true;
}

static bool pad_apply(struct call *call, const char *text)
{
    uint16_t buttons = 0;
    return buttons_parse(text, &buttons, &call->err) &&
           emu_hold(call->emu, call->inode->node->number, buttons, &call->err);
}

const struct node control_nodes[] = {
    {"pause", &kind_text, .render = pause_render, .apply = pause_apply},
    {"step", &kind_text, .apply = step_apply},
    {"save", &kind_text, .apply = save_apply},
    {"load", &kind_text, .apply = load_apply},
    {"reset", &kind_text, NODE_WHOLE_WRITE, .apply = reset_apply},
    {"screenshot", &kind_text, NODE_WHOLE_WRITE, .apply = screenshot_apply},
    {"message", &kind_text, .apply = message_apply},
    {"play", &kind_text, NODE_WHOLE_WRITE | NODE_SCRIPT, .render = play_render,
     .apply = play_apply},
    {"until", &kind_text, .render = until_render, .apply = until_apply},
    {"restore", &kind_text, .apply = restore_apply},
    {"game", &kind_text, NODE_OWNER_ONLY, .listed = emu_loads_games, .render = game_render,
     .apply = game_apply},
    {"speed", &kind_text, .listed = emu_loads_games, .render = speed_render, .apply = speed_apply},
    {0},
};

const struct node trace_nodes[] = {
    {NULL, &kind_stream, NODE_BY_FRAME, .exists = trace_exists},
    {0},
};

const struct node pad_nodes[] = {
    {"1", &kind_text, .number = 0, .render = pad_render, .apply = pad_apply},
    {"2", &kind_text, .number = 1, .render = pad_render, .apply = pad_apply},
    {"3", &kind_text, .number = 2, .render = pad_render, .apply = pad_apply},
    {"4", &kind_text, .number = 3, .render = pad_render, .apply = pad_apply},
    {0},
};
