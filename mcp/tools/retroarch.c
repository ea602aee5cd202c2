/* The tools of mcp-retroarch 0.1.3. Their names, arguments and success texts are its interface. */
#include "base/text.h"
#include "emulator/control.h"
#include "features/store/state_origin.h"
#include "tools/tools.h"

#include <inttypes.h>

#define BYTE_LIMIT 4096

static bool ping(struct call *call)
{
    struct emu_status status;
    if (!emu_version(call->emu, &status, &call->err))
        return false;
    g_autofree char *version = text_printable(status.version);
    return call_say(call, "OK — RetroArch %s", version);
}

static bool get_status(struct call *call)
{
    struct emu_status status;
    if (!emu_status(call->emu, &status, &call->err))
        return false;
    if (status.state == EMU_STATE_CONTENTLESS)
        return call_say(call, "No content loaded");
    if (!emu_require_game(&status, &call->err))
        return false;

    g_autofree char *system = text_printable(*status.system ? status.system : "(unknown)");
    g_autofree char *game = text_printable(*status.game ? status.game : "(unknown)");
    return call_say(call, "State:  %s\nSystem: %s\nGame:   %s\nCRC32:  %s",
                    emu_state_name(status.state), system, game,
                    *status.crc32 ? status.crc32 : "(none reported)");
}

static bool get_config(struct call *call)
{
    const char *name = arg_string(call->args, "name");
    g_autofree char *value = NULL;
    if (!emu_setting(call->emu, name, &value, &call->err))
        return false;
    g_autofree char *printable = text_printable(value);
    return call_say(call, "%s = %s", name, printable);
}

/* The library's way out names a space; here it has to name a tool. */
static bool fail_memory(struct call *call, const char *instead)
{
    if (call->tool->number == EMU_SPACE_MEM && call->err.code == EMU_UNSUPPORTED)
        emu_fail(&call->err, EMU_UNSUPPORTED,
                 "this core has no memory map; use %s, whose addresses are offsets into the "
                 "CHEEVOS space",
                 instead);
    return false;
}

static bool read_bytes(struct call *call)
{
    int space = call->tool->number;
    uint64_t address = (uint64_t)arg_integer(call->args, "address");
    uint8_t bytes[BYTE_LIMIT];
    size_t done = (size_t)arg_integer(call->args, "length");
    if (!call_read(call, space, address, bytes, &done))
        return fail_memory(call, "retroarch_read_ram");

    call_say(call, "0x%04" PRIX64 " [%zu bytes%s]:\n", address, done,
             space == EMU_SPACE_RAM ? ", CHEEVOS" : "");
    hex_append(call->text, bytes, done);
    return true;
}

static bool write_bytes(struct call *call)
{
    int space = call->tool->number;
    uint64_t address = (uint64_t)arg_integer(call->args, "address");
    g_autoptr(GByteArray) bytes = arg_bytes(call->args, "bytes");
    if (!call_write(call, space, address, bytes))
        return fail_memory(call, "retroarch_write_ram");
    return call_say(call, "Wrote %u bytes → 0x%04" PRIX64 "%s", bytes->len, address,
                    space == EMU_SPACE_RAM ? " (CHEEVOS, no ack)" : "");
}

static bool pause_toggle(struct call *call)
{
    return emu_toggle_pause(call->emu, &call->err) && call_say(call, "Pause toggled");
}

static bool frame_advance(struct call *call)
{
    return emu_step(call->emu, 1, &call->err) && call_say(call, "Advanced one frame");
}

static bool reset(struct call *call)
{
    return emu_reset(call->emu, &call->err) && call_say(call, "Game reset");
}

static bool screenshot(struct call *call)
{
    return emu_screenshot(call->emu, NULL, &call->err) &&
           call_say(call, "Screenshot saved to RetroArch's configured screenshot directory");
}

static bool show_message(struct call *call)
{
    const char *message = arg_string(call->args, "message");
    return emu_message(call->emu, message, &call->err) && call_say(call, "Showed: %s", message);
}

static bool save_current(struct call *call)
{
    return state_origin_save_slot(call->emu, EMU_SLOT_CURRENT, &call->err) &&
           call_say(call, "Saved to current slot");
}

static bool load_current(struct call *call)
{
    g_autofree char *warning = NULL;
    return state_origin_load_slot(call->emu, EMU_SLOT_CURRENT, &warning, &call->err) &&
           call_say(call, "Loaded from current slot") && call_warn(call, warning);
}

static bool load_slot(struct call *call)
{
    int slot = (int)arg_integer(call->args, "slot");
    g_autofree char *warning = NULL;
    return state_origin_load_slot(call->emu, slot, &warning, &call->err) &&
           call_say(call, "Loaded from slot %d", slot) && call_warn(call, warning);
}

static bool shift_slot(struct call *call)
{
    int by = call->tool->number;
    return emu_shift_slot(call->emu, by, &call->err) &&
           call_say(call, "%s current slot", by > 0 ? "Incremented" : "Decremented");
}

static const struct arg read_args[] = {
    {"address", ARG_INTEGER, .required = true, .max = UINT32_MAX},
    {"length", ARG_INTEGER, .required = true, .min = 1, .max = BYTE_LIMIT},
    {0},
};

static const struct arg write_args[] = {
    {"address", ARG_INTEGER, .required = true, .max = UINT32_MAX},
    {"bytes", ARG_ARRAY, .required = true, .min = 1, .max = BYTE_LIMIT,
     .items = ITEMS(ARG_INTEGER, .max = UINT8_MAX)},
    {0},
};

#define OVERWRITES (TOOL_CHANGES_GAME | TOOL_DESTRUCTIVE | TOOL_IDEMPOTENT)

const struct tool retroarch_tools[] = {
    {"retroarch_ping", ping, .description = "Check that RetroArch answers, and get its version."},
    {"retroarch_get_status", get_status,
     .description = "Whether the game is playing or paused, and its system, name and CRC32."},
    {"retroarch_get_config", get_config,
     .description = "Read one of the few settings that RetroArch reveals.",
     .args = ARGS({"name", ARG_STRING, "Such as savestate_directory", .required = true, .min = 1})},
    {"retroarch_read_memory", read_bytes,
     .description = "Read bytes at a bus address, as hex. Stops short where mapped memory ends.",
     .args = read_args, .number = EMU_SPACE_MEM},
    {"retroarch_read_ram", read_bytes,
     .description = "Read bytes at an offset in the CHEEVOS space, as hex. Needs no memory map.",
     .args = read_args, .number = EMU_SPACE_RAM},
    {"retroarch_write_memory", write_bytes, OVERWRITES, "Write bytes at a bus address.", write_args,
     EMU_SPACE_MEM},
    {"retroarch_write_ram", write_bytes, OVERWRITES,
     "Write bytes at an offset in the CHEEVOS space. The write is confirmed, although the result "
     "says \"no ack\".",
     write_args, EMU_SPACE_RAM},
    {"retroarch_pause_toggle", pause_toggle, TOOL_CHANGES_GAME,
     "Pause a playing game, or resume a paused one."},
    {"retroarch_frame_advance", frame_advance, TOOL_CHANGES_GAME,
     "Pause, and run exactly one frame."},
    {"retroarch_reset", reset, TOOL_CHANGES_GAME | TOOL_DESTRUCTIVE,
     "Reset the game. Unsaved progress is lost."},
    {"retroarch_screenshot", screenshot, TOOL_CHANGES_GAME,
     "Save a picture in RetroArch's screenshot folder. The picture is not returned."},
    {"retroarch_show_message", show_message, TOOL_CHANGES_GAME,
     "Show one line of text on RetroArch's screen.",
     ARGS({"message", ARG_STRING, .required = true, .min = 1, .max = EMU_MESSAGE_LIMIT})},
    {"retroarch_save_state_current", save_current, TOOL_CHANGES_GAME | TOOL_DESTRUCTIVE,
     "Save the state over whatever the selected slot holds."},
    {"retroarch_load_state_current", load_current, OVERWRITES,
     "Load the state in the selected slot. Unsaved progress is lost."},
    {"retroarch_load_state_slot", load_slot, OVERWRITES,
     "Load the state in a given slot. Unsaved progress is lost.",
     ARGS({"slot", ARG_INTEGER, .required = true, .max = EMU_SLOT_MAX})},
    {"retroarch_state_slot_plus", shift_slot, TOOL_CHANGES_GAME, "Select the next state slot.",
     .number = 1},
    {"retroarch_state_slot_minus", shift_slot, TOOL_CHANGES_GAME, "Select the previous state slot.",
     .number = -1},
    {0},
};

const char retroarch_instructions[] =
    "RetroArch has two address spaces. retroarch_read_memory and retroarch_write_memory take the "
    "console's bus addresses, and need a core with a memory map. retroarch_read_ram and "
    "retroarch_write_ram take offsets into the CHEEVOS (achievements) space, which most cores "
    "have. The same number is usually a different byte in each.";
