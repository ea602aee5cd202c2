/* Playing, and looking at where that led, in one call. */
#include "features/play/play.h"

#include "emulator/control.h"
#include "tools/pictures.h"
#include "tools/tools.h"

/* A mistyped value should cost no frames. */
static bool check_values(struct call *call)
{
    const cJSON *list = json_get(call->args, "values");
    const cJSON *item = NULL;
    cJSON_ArrayForEach (item, list) {
        if (!tool_check_value(call, item->valuestring, false))
            return call_blame(call, "values");
    }
    return true;
}

/* The frames that ran before a failure have changed the game. */
static bool fail_after(struct call *call, const char *about, uint32_t frames)
{
    return frames > 0 && emu_fail(&call->err, call->err.code, "%s%u frame%s played, but then: %s",
                                  about, frames, frames == 1 ? " was" : "s were", call->err.text);
}

static bool play_and_look(struct call *call, const char *until, struct play *play)
{
    struct play_outcome outcome;
    const struct play_outcome *run = &outcome;
    if (!play_run(play, &outcome, &call->err))
        return fail_after(call, "at least ", run->frames);
    cJSON_AddNumberToObject(call_data(call), "frames", run->frames);
    if (until)
        cJSON_AddBoolToObject(call->data, "met", run->met);
    bool seen = (!json_get(call->args, "values") || tool_read_values(call)) &&
                (!arg_boolean(call->args, "screenshot") ||
                 pictures_add(call, &(struct pictures){.request.scale = 1}, call->data));
    return seen || fail_after(call, "", run->frames);
}

static bool play(struct call *call)
{
    const char *text = arg_string(call->args, "script");
    const char *until = arg_string(call->args, "until");
    if (!text && !until)
        return emu_fail(&call->err, EMU_INVALID, "give `script`, `until`, or both");
    struct play_request request = {text, until, (int)arg_integer(call->args, "player") - 1};
    const char *blamed = NULL;
    g_autoptr(play_t) checked = play_new(call->session, &request, &blamed, &call->err);
    if (!checked)
        return blamed && call_blame(call, blamed);

    /* The lock is held through the looking, so that nothing else moves the game on first. */
    if (!check_values(call) || !emu_lock(call->emu, &call->err))
        return false;
    bool ok = play_and_look(call, until, checked);
    emu_unlock(call->emu);
    return ok;
}

static const struct arg play_args[] = {
    {"script", ARG_STRING,
     "Steps of BUTTONS FRAMES between semicolons; \"-\" is no button: \"right+a 30; - 10\". "
     "Release a button between two presses. Buttons: up down left right a b x y start select l r "
     "l2 r2 l3 r3",
     .min = 1},
    {"until", ARG_STRING,
     "Stop once a VALUE passes a filter of emu_search: \"lives < 3\", \"u8@0xC010 changed\". With "
     "no script it runs 600 frames at most, or add \"within 60\". The result's `met` says whether "
     "it did"},
    VALUES_ARG("VALUEs to read at the end"),
    {"screenshot", ARG_BOOLEAN, "Return the last frame's picture", .fallback = "false"},
    {"player", ARG_INTEGER, .min = 1, .max = EMU_PLAYERS, .fallback = "1"},
    {0},
};

const struct tool play_tools[] = {
    {"emu_play", play, TOOL_CHANGES_GAME | TOOL_DESTRUCTIVE,
     "Play frame-exact input, optionally until a condition is met, then read values and take a "
     "picture. Ends paused, with the script's buttons released. Slower than real time, except on "
     "the built-in emulator: keep to a few hundred frames a call.",
     play_args},
    {0},
};

const char play_instructions[] =
    "emu_play and stepping leave the game paused. If someone was playing it, resume it with "
    "emu_control when you are done.";
