/* A script, and after a form feed a condition to stop it: parsed, and played on a pretend game. */
#include "features/play/script.h"
#include "fuzz.h"

#define LIMIT 2000

struct game {
    struct memory_map *map;
    uint32_t frames;
};

/* The variables are the names of one letter. */
static struct binding *bind_value(void *data, const char *text, struct emu_error *err)
{
    struct value value;
    if (!value_parse(strlen(text) == 1 ? "u8@0x10" : text, &value, err))
        return NULL;
    if (!value_is_resolved(&value)) {
        emu_fail(err, EMU_NOT_FOUND, "there is no such variable or type");
        return NULL;
    }
    return binding_new(((struct game *)data)->map, &value, false, err);
}

static bool allows(void *data, const struct term *term, struct emu_error *err)
{
    return true;
}

static uint64_t picture(void *data)
{
    return ((struct game *)data)->frames / 8;
}

static bool achieved(void *data, const char *name, bool *triggered, struct emu_error *err)
{
    *triggered = ((struct game *)data)->frames > strlen(name);
    return true;
}

static bool hold(void *data, int player, uint16_t buttons, struct emu_error *err)
{
    g_assert_true(player >= 0 && player < RUN_PADS);
    return true;
}

static bool exchange(void *data, struct access *accesses, size_t count, struct emu_error *err)
{
    for (size_t i = 0; i < count; i++)
        memset(accesses[i].data, (uint8_t)((struct game *)data)->frames, accesses[i].length);
    return true;
}

static bool advance(void *data, uint32_t frames, const GPtrArray *probes, uint32_t *ran,
                    struct emu_error *err)
{
    ((struct game *)data)->frames += frames;
    *ran += frames;
    return !probes || bindings_follow(probes, exchange, data, err);
}

static void play(struct game *game, const struct script *script, struct condition *stop)
{
    struct emu_error err = {0};
    struct run run = script_as_run(script);
    run.stop = stop;
    run.looks = script->looks <= LIMIT;
    run.senses = (struct condition_senses){picture, achieved, game};
    bool ok = true;
    do
        ok = fuzz_outcome(frame_loop(&run, &(struct machine){game, hold, advance}, &err), &err);
    while (ok && run.at.end == RUN_AT_LOOK);

    g_assert_true(run.at.frames == game->frames && game->frames <= script->length);
    g_assert_true(script->length <= LIMIT && run.at.looks <= script->looks);
    if (ok && run.at.end == RUN_FINISHED) {
        g_assert_true(script->conditions->len > 0 || game->frames == script->length);
        g_assert_true(run.at.depth == 0 && (!run.looks || run.at.looks == script->looks));
    } else if (ok && run.at.began) {
        g_autofree char *where = script_describe(script, &run.at);
        g_assert_true(g_utf8_validate(where, -1, NULL));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct emu_error err = {0};
    struct game game = {.map = map_new()};
    game.map->has_bus = true;
    struct play_scope scope = {LIMIT, bind_value, allows, &game};
    g_autofree char *text = fuzz_text(data, size);
    char *condition = text;
    strsep(&condition, "\f");
    g_assert_cmpuint(script_whole_length(text), <=, strlen(text));

    struct until until = {0};
    if (condition)
        fuzz_outcome(until_parse(&scope, condition, &until, &err), &err);
    g_autoptr(script_t) script = script_parse(&scope, text, 0, &err);
    if (fuzz_outcome(script, &err))
        play(&game, script, until.condition);
    g_clear_pointer(&until.condition, condition_free);
    map_unref(game.map);
    return 0;
}
