/* Seeing and steering the emulator. */
#include "emulator/buttons.h"
#include "emulator/control.h"
#include "tools/tools.h"

static bool status(struct call *call)
{
    call->data = report_status(call->session, &call->err);
    return call->data != NULL;
}

bool tool_screenshot(struct call *call)
{
    g_autoptr(GBytes) png = NULL;
    if (!emu_screenshot(call->emu, &png, &call->err))
        return false;
    call_add_image(call, png);
    return true;
}

static bool pause_game(struct call *call)
{
    return emu_pause(call->emu, true, NULL, &call->err) && call_say(call, "Paused");
}

static bool resume(struct call *call)
{
    return emu_pause(call->emu, false, NULL, &call->err) && call_say(call, "Playing");
}

static bool step(struct call *call)
{
    uint32_t frames = (uint32_t)MAX(arg_integer(call->args, "frames"), 1);
    return emu_step(call->emu, frames, &call->err) &&
           call_say(call, "Ran %u frame%s; paused", frames, frames == 1 ? "" : "s");
}

static bool reset(struct call *call)
{
    return emu_reset(call->emu, &call->err) && call_say(call, "Reset");
}

static bool use_slot(struct call *call, bool (*use)(struct emu *, int, struct emu_error *),
                     const char *done)
{
    bool named = json_get(call->args, "slot");
    int slot = named ? (int)arg_integer(call->args, "slot") : EMU_SLOT_CURRENT;
    return use(call->emu, slot, &call->err) &&
           (named ? call_say(call, "%s slot %d", done, slot)
                  : call_say(call, "%s the selected slot", done));
}

static bool save(struct call *call)
{
    return use_slot(call, emu_save, "Saved to");
}

static bool load(struct call *call)
{
    return use_slot(call, emu_load, "Loaded");
}

static bool select_slot(struct call *call)
{
    return use_slot(call, emu_select_slot, "Selected");
}

static bool hold(struct call *call)
{
    uint16_t buttons = 0;
    int player = (int)MAX(arg_integer(call->args, "player"), 1);
    if (!buttons_parse(arg_string(call->args, "buttons"), &buttons, &call->err))
        return call_blame(call, "buttons");
    g_autofree char *names = buttons_format(buttons);
    return emu_hold(call->emu, player - 1, buttons, &call->err) &&
           call_say(call, "Player %d holds %s", player, buttons ? names : "nothing");
}

static bool message(struct call *call)
{
    return emu_message(call->emu, arg_string(call->args, "message"), &call->err) &&
           call_say(call, "Shown");
}

static const struct action controls[] = {
    {"pause", pause_game},
    {"resume", resume},
    {"step", step, .takes = CHOICES("frames")},
    {"reset", reset},
    {"save", save, .takes = CHOICES("slot")},
    {"load", load, .takes = CHOICES("slot")},
    {"select", select_slot, CHOICES("slot")},
    {"hold", hold, CHOICES("buttons"), CHOICES("player")},
    {"message", message, CHOICES("message")},
    {0},
};

static bool control(struct call *call)
{
    return call_action(call, controls);
}

static const struct arg control_args[] = {
    {"action", ARG_STRING, .required = true,
     .choices =
         CHOICES("pause", "resume", "step", "reset", "save", "load", "select", "hold", "message")},
    {"frames", ARG_INTEGER, "For step; default 1", .min = 1, .max = EMU_STEP_LIMIT},
    {"slot", ARG_INTEGER, "For save, load and select; default the selected one",
     .max = EMU_SLOT_MAX},
    {"buttons", ARG_STRING, "For hold: \"right+a\"; \"-\" releases all"},
    {"player", ARG_INTEGER, "For hold; default 1", .min = 1, .max = EMU_PLAYERS},
    {"message", ARG_STRING, .min = 1, .max = EMU_MESSAGE_LIMIT},
    {0},
};

const struct tool emulator_tools[] = {
    {"emu_status", status,
     .description = "The emulator's state, its game, the memory regions, and what is supported."},
    {"emu_control", control, TOOL_CHANGES_GAME | TOOL_DESTRUCTIVE,
     "Pause, resume, step exact frames (ends paused), reset, save or load a state, select a state "
     "slot, hold buttons until told otherwise, or show a message on screen. Saving overwrites the "
     "slot; reset and load lose unsaved progress. For timed input use emu_play.",
     control_args},
    {"emu_screenshot", tool_screenshot, .description = "The game's picture now, as an image."},
    {0},
};

const char emulator_instructions[] = "Start with emu_status.";
