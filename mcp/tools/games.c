/* Choosing the built-in emulator's game and its speed. */
#include "features/play/games.h"

#include "base/text.h"
#include "emulator/games.h"
#include "features/loading.h"
#include "features/play/recent_games.h"
#include "tools/tools.h"

/* Empty if there is none. To be freed. */
static char *shown_path(struct call *call)
{
    g_autofree char *path = NULL;
    return text_printable(emu_game_path(call->emu, &path, NULL) ? path : "");
}

static void describe_recent_games(struct call *call)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    if (!emu_loads_games(call->emu) || !recent_games_list(paths, NULL) || paths->len == 0)
        return;
    cJSON *list = cJSON_AddArrayToObject(call_data(call), "recent_games");
    for (unsigned i = 0; i < paths->len; i++) {
        g_autofree char *path = text_printable(paths->pdata[i]);
        cJSON_AddItemToArray(list, cJSON_CreateString(path));
    }
}

void tool_describe_game_file(struct call *call)
{
    g_autofree char *path = shown_path(call);
    g_autofree char *speed = games_speed(call->session, NULL);
    if (*path)
        cJSON_AddStringToObject(call_data(call), "path", path);
    else
        describe_recent_games(call);
    if (speed)
        cJSON_AddStringToObject(call_data(call), "speed", speed);
}

bool tool_speed(struct call *call)
{
    const cJSON *given = json_get(call->args, "speed");
    g_autofree char *text = given ? arg_text(given) : NULL;
    if (text && !games_set_speed(call->session, text, &call->err))
        return call_blame(call, "speed");
    g_autofree char *speed = games_speed(call->session, &call->err);
    return speed && call_say(call, "Speed %s", speed);
}

static bool load(struct call *call)
{
    if (!loading_load(call->session, arg_string(call->args, "path"), &call->err))
        return false;
    g_autofree char *path = shown_path(call);
    /* The game has loaded, whether or not it can be listed. */
    if (*path)
        recent_games_add(emu_loop(call->emu), path, NULL);
    return call_say(call, "Loaded %s; paused at frame 0", path) &&
           call_warn(call, call->session->names_warning);
}

static bool close_game(struct call *call)
{
    return emu_close_game(call->emu, &call->err) && call_say(call, "Closed");
}

static const struct action actions[] = {
    {"load", load, CHOICES("path")},
    {"reload", load},
    {"close", close_game},
    {0},
};

static bool game(struct call *call)
{
    return call_action(call, actions);
}

const struct tool game_tools[] = {
    {"emu_game", game, TOOL_CHANGES_GAME | TOOL_DESTRUCTIVE,
     "Load a game, reload its file (after a rebuild or a crash), or close it. A game starts from "
     "power-on, paused at frame 0. Unsaved progress is lost; after a failed load the old game goes "
     "on.",
     ARGS({"action", ARG_STRING, .required = true, .choices = CHOICES("load", "reload", "close")},
          {"path", ARG_STRING, "For load: the absolute path of a ROM, or of a zip with one",
           .min = 1})},
    {0},
};

const char game_instructions[] =
    "This is the built-in emulator: emu_game loads the game, after which emu_status lists its "
    "states and notes. It runs thousands of frames a second, and the same input from the same "
    "state gives the same run.";
