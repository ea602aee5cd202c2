/* Seeing and steering the emulator. */
#include "base/text.h"
#include "emulator/buttons.h"
#include "emulator/control.h"
#include "features/live/freeze.h"
#include "features/status.h"
#include "features/store/notes.h"
#include "tools/pictures.h"
#include "tools/tools.h"

static void describe_memory(const struct game *game, cJSON *report)
{
    cJSON_AddStringToObject(report, "byte_order", map_is_big_endian(game->map) ? "big" : "little");
    cJSON_AddBoolToObject(report, "memory_map", game->map->has_bus);
    cJSON_AddNumberToObject(report, "ram_size", (double)game->map->ram_size);

    cJSON *regions = cJSON_AddArrayToObject(report, "regions");
    for (unsigned i = 0; i < game->map->regions->len; i++) {
        const struct region *region = map_region_at(game->map, i);
        g_autofree char *bus = g_strdup_printf("0x%X", region->bus);
        cJSON *entry = json_append_object(regions);
        cJSON_AddStringToObject(entry, "name", region->name);
        if (region->on_bus)
            cJSON_AddStringToObject(entry, "bus", bus);
        cJSON_AddNumberToObject(entry, "size", (double)region->size);
        cJSON_AddBoolToObject(entry, "writable", (region->flags & REGION_WRITABLE) != 0);
    }
}

static void add_checks(struct call *call)
{
    g_autoptr(GString) text = g_string_new(NULL);
    emu_diagnose(call->emu, &(struct emu_diagnosis){.text = text});
    g_auto(GStrv) lines = text_words(text->str, "\n");
    cJSON *checks = cJSON_AddArrayToObject(call->data, "checks");
    for (char **line = lines; *line; line++)
        cJSON_AddItemToArray(checks, cJSON_CreateString(*line));
}

/* What goes on acting on the game between calls, and is easily forgotten. */
static void describe_holds(struct call *call)
{
    cJSON *held = NULL;
    uint16_t buttons = 0;
    for (int player = 0; player < EMU_PLAYERS && emu_held(call->emu, player, &buttons, NULL);
         player++) {
        if (!buttons)
            continue;
        g_autofree char *number = g_strdup_printf("%d", player + 1);
        g_autofree char *names = buttons_format(buttons);
        held = held ? held : cJSON_AddObjectToObject(call->data, "held");
        cJSON_AddStringToObject(held, number, names);
    }
    if (freeze_list(call->session)->len > 0)
        cJSON_AddNumberToObject(call->data, "freezes", freeze_list(call->session)->len);
}

static void describe_notes(struct call *call)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    if (notes_list(call->session, names, NULL) && names->len > 0)
        tool_add_names(call, "notes", names, NAMES_IN_STATUS);
}

static void describe_game(struct call *call)
{
    struct emu_slots slots;
    g_autoptr(game_t) game = session_game(call->session, &call->err);
    if (!game) {
        if (!json_get(call->data, "hint"))
            cJSON_AddStringToObject(call->data, "hint", call->err.text);
        return;
    }
    if (emu_slots(call->emu, &game->status, &slots, &call->err))
        cJSON_AddNumberToObject(call->data, "slot", slots.selected);
    uint64_t frame = 0;
    if (emu_frame(call->emu, &frame, NULL))
        cJSON_AddNumberToObject(call->data, "frame", (double)frame);
    tool_describe_states(call);
    describe_notes(call);
    describe_memory(game, call->data);
    describe_holds(call);
}

static bool status(struct call *call)
{
    call->data = status_report(call->session, &call->err);
    if (!call->data)
        return false;
    if (!emu_may_change(call->emu, NULL))
        cJSON_AddTrueToObject(call->data, "read_only");
    tool_describe_game_file(call);
    const char *state = json_string(call->data, "state");
    if (!g_str_equal(state, emu_state_name(EMU_STATE_OFFLINE)) &&
        !g_str_equal(state, emu_state_name(EMU_STATE_CONTENTLESS)))
        describe_game(call);
    if (arg_boolean(call->args, "check"))
        add_checks(call);
    return task_may_continue(emu_loop(call->emu), &call->err);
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
    {"save", tool_save, .takes = CHOICES("slot", "name")},
    {"load", tool_load, .takes = CHOICES("slot", "name")},
    {"delete", tool_delete_state, CHOICES("name")},
    {"select", tool_select_slot, CHOICES("slot")},
    {"states", tool_list_states},
    {"speed", tool_speed, .takes = CHOICES("speed")},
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
     .choices = CHOICES("pause", "resume", "step", "reset", "save", "load", "select", "hold",
                        "message", "states", "delete", "speed")},
    {"frames", ARG_INTEGER, "For step; default 1", .min = 1, .max = TOOL_MAX_FRAMES},
    {"slot", ARG_INTEGER, "For save, load and select; default the selected one",
     .max = EMU_SLOT_MAX},
    {"name", ARG_STRING, "A named state: for delete, or for save and load instead of a slot",
     .min = 1},
    {"speed", ARG_NUMBER_OR_STRING, "For speed (built-in emulator): a factor, or \"max\""},
    {"buttons", ARG_STRING, "For hold: \"right+a\"; \"-\" releases all"},
    {"player", ARG_INTEGER, "For hold; default 1", .min = 1, .max = EMU_PLAYERS},
    {"message", ARG_STRING, "For message: one line", .min = 1, .max = EMU_MESSAGE_LIMIT},
    {0},
};

const struct tool emulator_tools[] = {
    {"emu_status", status,
     .description = "The emulator's state, its game, the game's memory regions, frame, named "
                    "states and notes, and any held buttons or freezes.",
     .args = ARGS({"check", ARG_BOOLEAN,
                   "Also test what this set-up supports (memory, pad, states, screenshots), and "
                   "say how to fix what fails"})},
    {"emu_control", control, TOOL_CHANGES_GAME | TOOL_DESTRUCTIVE,
     "Pause, resume, step exact frames (ends paused), reset, save, load, list or delete states, "
     "select a "
     "state slot, hold buttons until told otherwise, show a message on screen, or set the speed. "
     "Saving overwrites the slot, which may hold the user's progress, so prefer a name; reset and "
     "load lose unsaved progress. For timed input use emu_play.",
     control_args},
    {"emu_screenshot", tool_screenshot,
     .description =
         "The game's picture, as an image. Text beside it says if it is not of the present frame.",
     .args = ARGS(PICTURE_ARGS)},
    {0},
};

const char emulator_instructions[] =
    "Start with emu_status. If it lists notes, read them: they say where an earlier conversation "
    "left off. A playing game runs on between calls.";
