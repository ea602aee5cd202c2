/* The tools of mcp-bizhawk 0.2.0. Their names, arguments and success texts are its interface. */
#include "tools/bizhawk.h"
#include "features/store/state_origin.h"

#include "base/text.h"
#include "emulator/control.h"
#include "tools/tools.h"

#include <inttypes.h>

char *bizhawk_path(const char *path)
{
    bool of_windows = path[0] == '\\' || (g_ascii_isalpha(path[0]) && path[1] == ':');
    return of_windows || g_path_is_absolute(path) ? g_strdup(path)
                                                  : g_canonicalize_filename(path, NULL);
}

static bool ping(struct call *call)
{
    struct emu_status status;
    return emu_version(call->emu, &status, &call->err) && call_say(call, "pong");
}

static void say_foreign(struct call *call, const char *before, const char *text)
{
    g_autofree char *printable = text_printable(*text ? text : "(unavailable)");
    call_say(call, "%s%s", before, printable);
}

static bool get_info(struct call *call)
{
    struct bz_info info;
    g_autoptr(GArray) domains = bz_request_domains(call->emu, &info, &call->err);
    if (!domains)
        return false;
    say_foreign(call, "ROM:        ", info.loaded ? info.name : "");
    say_foreign(call, "\nROM hash:   ", info.loaded ? info.hash : "");
    call_say(call, "\nFramecount: %" PRIu32, info.frame);

    const char *current = NULL;
    for (unsigned i = 0; i < domains->len; i++) {
        const struct bz_domain *domain = &g_array_index(domains, struct bz_domain, i);
        say_foreign(call, i == 0 ? "\n\nMemory domains: " : ", ", domain->name);
        current = domain->current ? domain->name : current;
    }
    if (current)
        say_foreign(call, "\nActive domain (used when 'domain' is omitted): ", current);
    return true;
}

static bool list_domains(struct call *call)
{
    struct emu_status status;
    struct bz_info info;
    g_autoptr(GArray) domains = bz_request_domains(call->emu, &info, &call->err);
    if (!domains || (domains->len == 0 && !(emu_status(call->emu, &status, &call->err) &&
                                            emu_require_game(&status, &call->err))))
        return false;
    call_say(call, "Memory domains:");
    for (unsigned i = 0; i < domains->len; i++)
        say_foreign(call, "\n  ", g_array_index(domains, struct bz_domain, i).name);
    return true;
}

static bool set_paused(struct call *call)
{
    bool paused = call->tool->number != 0;
    return emu_pause(call->emu, paused, NULL, &call->err) &&
           call_say(call, "Emulation %s", paused ? "paused" : "resumed");
}

static bool reset(struct call *call)
{
    return emu_reset(call->emu, &call->err) && call_say(call, "Core reset");
}

/* `part` is the member of `batch` that takes the path. */
static bool use_file(struct call *call, struct bz_batch *batch, const char **part, const char *done)
{
    const char *given = arg_string(call->args, "path");
    g_autofree char *path = bizhawk_path(given);
    *part = path;
    bool ok = bz_request_batch(call->emu, batch, &call->err);
    *part = NULL;
    return ok && call_say(call, "%s%s", done, given);
}

static bool screenshot(struct call *call)
{
    struct bz_batch batch = {0};
    return use_file(call, &batch, &batch.picture_path, "Screenshot saved: ");
}

static bool save_state(struct call *call)
{
    struct bz_batch batch = {0};
    if (!use_file(call, &batch, &batch.save, "Saved state to "))
        return false;
    g_autofree char *path = bizhawk_path(arg_string(call->args, "path"));
    state_origin_record_file(call->emu, path);
    return true;
}

static bool load_state(struct call *call)
{
    struct bz_batch batch = {0};
    if (!use_file(call, &batch, &batch.load, "Loaded state from "))
        return false;
    g_autofree char *path = bizhawk_path(arg_string(call->args, "path"));
    g_autofree char *warning = state_origin_file_warning(call->emu, path);
    return call_warn(call, warning);
}

#define PATH_LIMIT 1024
#define NAME_LIMIT 64
#define PLAYER_LIMIT 16

/* clang-format off */
#define ADDRESS {"address", ARG_INTEGER, .required = true, .max = UINT32_MAX}
#define DOMAIN {"domain", ARG_STRING, .max = NAME_LIMIT}
#define VALUE(largest) {"value", ARG_INTEGER, .required = true, .max = (largest)}
#define WIDTH(...) {"width", ARG_STRING, .choices = CHOICES("u8", "u16", "u32"), __VA_ARGS__}
#define PLAYER(...) {"player", ARG_INTEGER, .min = 1, .max = PLAYER_LIMIT, __VA_ARGS__}
#define BUTTONS(needed) \
    {"buttons", ARG_MAP, .required = (needed), .max = 128, .items = ITEMS(ARG_BOOLEAN)}
/* clang-format on */

static const struct arg read_args[] = {ADDRESS, DOMAIN, {0}};

static const struct arg path_args[] = {
    {"path", ARG_STRING, "On BizHawk's machine", .required = true, .min = 1, .max = PATH_LIMIT},
    {0},
};

static const struct arg search_args[] = {
    VALUE(UINT32_MAX),
    WIDTH(.fallback = "\"u16\""),
    {"addresses", ARG_ARRAY, "Test only these, from an earlier result",
     .items = ITEMS(ARG_INTEGER, .max = UINT32_MAX)},
    {"start", ARG_INTEGER, .max = UINT32_MAX, .fallback = "0"},
    {"length", ARG_INTEGER, "Default: to the domain's end", .min = 1},
    {"aligned", ARG_BOOLEAN, "Step by the width, not by one byte", .fallback = "true"},
    DOMAIN,
    {"max_results", ARG_INTEGER, .min = 1, .max = 5000, .fallback = "200"},
    {0},
};

static const struct arg play_args[] = {
    {"frames", ARG_ARRAY, "One item a frame", .required = true, .min = 1, .max = TOOL_FRAME_LIMIT,
     .items = ITEMS(ARG_OBJECT, .fields = ARGS(BUTTONS(false), PLAYER(.fallback = "1")))},
    {"screenshot_every", ARG_INTEGER, "Observe, with a picture, every so many frames", .min = 1,
     .max = INT32_MAX},
    {"screenshot_dir", ARG_STRING, "Also keep the pictures here", .max = PATH_LIMIT},
    {"screenshot_prefix", ARG_STRING, "Starts their names; default obs", .max = NAME_LIMIT},
    {"observe_memory", ARG_ARRAY, "Values to report", .max = BIZHAWK_OBSERVED_LIMIT,
     .items =
         ITEMS(ARG_OBJECT, .fields = ARGS({"name", ARG_STRING, .required = true, .max = NAME_LIMIT},
                                          DOMAIN, ADDRESS, WIDTH(.required = true)))},
    {"stop_on_memory_change", ARG_OBJECT, "Stop after the frame that changes this",
     .fields = ARGS(DOMAIN, ADDRESS, WIDTH(.required = true))},
    {0},
};

#define OVERWRITES (TOOL_CHANGES_GAME | TOOL_DESTRUCTIVE | TOOL_IDEMPOTENT)
#define SETS (TOOL_CHANGES_GAME | TOOL_IDEMPOTENT)

const struct tool bizhawk_tools[] = {
    {"bizhawk_ping", ping, .description = "Check that BizHawk's bridge answers."},
    {"bizhawk_get_info", get_info,
     .description = "The ROM's name and hash, the frame count and the memory domains."},
    {"bizhawk_list_memory_domains", list_domains,
     .description = "The names that `domain` takes for this game."},
    {"bizhawk_read8", bizhawk_read_value, 0, "Read an unsigned byte.", read_args, 1},
    {"bizhawk_read16", bizhawk_read_value, 0, "Read an unsigned little-endian 16-bit value.",
     read_args, 2},
    {"bizhawk_read32", bizhawk_read_value, 0, "Read an unsigned little-endian 32-bit value.",
     read_args, 4},
    {"bizhawk_read_range", bizhawk_read_range, 0, "Read bytes, as hex, from one frame.",
     ARGS(ADDRESS, {"length", ARG_INTEGER, .required = true, .min = 1, .max = BIZHAWK_BYTE_LIMIT},
          DOMAIN)},
    {"bizhawk_write8", bizhawk_write_value, OVERWRITES, "Write a byte.",
     ARGS(ADDRESS, VALUE(UINT8_MAX), DOMAIN), 1},
    {"bizhawk_write16", bizhawk_write_value, OVERWRITES, "Write a little-endian 16-bit value.",
     ARGS(ADDRESS, VALUE(UINT16_MAX), DOMAIN), 2},
    {"bizhawk_write32", bizhawk_write_value, OVERWRITES, "Write a little-endian 32-bit value.",
     ARGS(ADDRESS, VALUE(UINT32_MAX), DOMAIN), 4},
    {"bizhawk_write_range", bizhawk_write_range, OVERWRITES, "Write bytes between two frames.",
     ARGS(ADDRESS,
          {"bytes", ARG_ARRAY, .required = true, .min = 1, .max = BIZHAWK_BYTE_LIMIT,
           .items = ITEMS(ARG_INTEGER, .max = UINT8_MAX)},
          DOMAIN)},
    {"bizhawk_search_memory", bizhawk_search, 0,
     "List the addresses that hold a little-endian value now. Nothing is kept between calls.",
     search_args},
    {"bizhawk_press_buttons", bizhawk_press, SETS,
     "Force buttons down (true) or up (false) for the next frame only.",
     ARGS(BUTTONS(true), PLAYER(.fallback = "1"))},
    {"bizhawk_press_buttons_multi", bizhawk_press_multi, SETS,
     "Force several players' buttons for the same next frame.",
     ARGS({"players", ARG_ARRAY, .required = true, .min = 1, .max = PLAYER_LIMIT,
           .items = ITEMS(ARG_OBJECT, .fields = ARGS(PLAYER(.required = true), BUTTONS(true)))})},
    {"bizhawk_play_input_sequence", bizhawk_play, TOOL_CHANGES_GAME,
     "Run frames, each with its own buttons, and report values and pictures. A playing game then "
     "plays on.",
     play_args},
    {"bizhawk_pause", set_paused, SETS, "Pause the game.", .number = 1},
    {"bizhawk_unpause", set_paused, SETS, "Resume the game.", .number = 0},
    {"bizhawk_frame_advance", bizhawk_advance, TOOL_CHANGES_GAME,
     "Run exactly this many frames. A playing game then plays on, so pause it first.",
     ARGS({"count", ARG_INTEGER, .min = 1, .max = TOOL_FRAME_LIMIT, .fallback = "1"})},
    {"bizhawk_reset", reset, TOOL_CHANGES_GAME | TOOL_DESTRUCTIVE,
     "Switch the console off and on. Unsaved progress is lost."},
    {"bizhawk_screenshot", screenshot, TOOL_CHANGES_GAME | TOOL_DESTRUCTIVE,
     "Save a picture to a file. The picture is not returned.", path_args},
    {"bizhawk_save_state", save_state, TOOL_CHANGES_GAME | TOOL_DESTRUCTIVE,
     "Save the state to a file, over any state that is there.", path_args},
    {"bizhawk_load_state", load_state, OVERWRITES,
     "Load a state from a file. Unsaved progress is lost.", path_args},
    {0},
};

const char bizhawk_instructions[] =
    "In the bizhawk_* tools, `address` is an offset into `domain`, a case-sensitive name from "
    "bizhawk_list_memory_domains; without one it is usually the system bus. Their buttons have "
    "BizHawk's names for the console (A, Start, Up), without a player in front.";
