#include "features/play/until.h"

#include "base/text.h"
#include "emulator/run.h"
#include "features/live/value_io.h"

#include <string.h>

#define WITHIN " within "

static bool take_within(struct until *until, char *line, uint32_t limit, struct emu_error *err)
{
    g_autofree char *lower = g_ascii_strdown(line, -1);
    const char *within = g_strrstr(g_strdelimit(lower, "\t", ' '), WITHIN);
    until->within = UNTIL_DEFAULT_FRAMES;
    if (!within)
        return true;
    int64_t number = 0;
    if (!text_number(within + strlen(WITHIN), "the number of frames", 0, limit, &number, err))
        return false;
    line[within - lower] = '\0';
    until->has_within = true;
    until->within = (uint32_t)number;
    return true;
}

struct until *until_parse(struct session *session, const char *text, struct emu_error *err)
{
    g_autoptr(until_t) until = g_new0(struct until, 1);
    until->text = g_strdup(text);
    until->probes = bindings_new();
    g_autofree char *line = g_strstrip(g_strdup(text));
    if (!take_within(until, line, emu_limits(session->emu)->frames, err))
        return NULL;
    size_t length = strcspn(line, " \t=<>!");
    if (length == 0 || !line[length]) {
        emu_fail(err, EMU_INVALID,
                 "\"%s\" is no condition; write \"lives < 3\" or \"u8@0xC010 changed within 60\"",
                 text);
        return NULL;
    }

    until->game = session_game(session, err);
    if (!until->game)
        return NULL;
    g_autofree char *value = g_strndup(line, length);
    struct binding *probe = value_bind_text(session, until->game, value, false, err);
    if (!probe)
        return NULL;
    g_ptr_array_add(until->probes, probe);
    until->condition = condition_new(probe, line + length, err);
    return until->condition ? g_steal_pointer(&until) : NULL;
}

void until_free(struct until *until)
{
    g_clear_pointer(&until->condition, condition_free);
    g_clear_pointer(&until->game, game_unref);
    g_ptr_array_unref(until->probes);
    g_free(until->text);
    g_free(until);
}

bool until_run(const struct until *until, struct run *run, struct emu_error *err)
{
    run->probes = until->probes;
    run->stop = until->condition;
    return emu_run(until->game->emu, until->game->status.generation, run, err);
}

bool until_step(const struct until *until, uint32_t *frames, struct emu_error *err)
{
    struct run_input idle = {.frames = until->within};
    struct run run = {.inputs = &idle, .input_count = 1, .player = RUN_NO_PLAYER};
    bool ok = until_run(until, &run, err);
    *frames = run.frames;
    if (!ok)
        return false;
    return run.stopped || emu_fail(err, EMU_EXPIRED, "\"%s\" did not come true in %u frames",
                                   until->text, until->within);
}
