/* Seeing and steering the emulator. */
#include "emulator/control.h"
#include "tools/tools.h"

static bool status(struct call *call)
{
    call->data = report_status(call->emu, &call->err);
    return call->data != NULL;
}

static bool screenshot(struct call *call)
{
    g_autoptr(GBytes) png = NULL;
    if (!emu_screenshot(call->emu, &png, &call->err))
        return false;
    call_add_image(call, png);
    return true;
}

const struct tool emulator_tools[] = {
    {"emu_status", status, .description = "The emulator's state and its game."},
    {"emu_screenshot", screenshot, .description = "The game's picture now, as an image."},
    {0},
};

const char emulator_instructions[] = "Start with emu_status.";
