#include "features/play/play.h"

#include "emulator/control.h"
#include "emulator/run.h"
#include "features/live/value_io.h"
#include "features/live/watch.h"
#include "features/play/achievements/achievements.h"
#include "features/play/script.h"

struct play {
    struct session *session;
    struct play_request request;
    struct game *game; /* NULL if nothing needs its memory */
    struct script *script;
    struct until until;

    bool tracing;         /* the trace has had its first row */
    uint64_t first_frame; /* that row's */
};

static bool need_game(struct play *play, struct emu_error *err)
{
    if (!play->game)
        play->game = session_game(play->session, err);
    return play->game != NULL;
}

static struct binding *bind_value(void *data, const char *value, struct emu_error *err)
{
    struct play *play = data;
    if (!need_game(play, err))
        return NULL;
    return value_bind_text(play->session, play->game, value, false, err);
}

static bool achieved(void *data, const char *name, bool *triggered, struct emu_error *err)
{
    return achievements_achieved(((const struct play *)data)->session, name, triggered, err);
}

static bool allows(void *data, const struct term *term, struct emu_error *err)
{
    struct play *play = data;
    struct emu *emu = play->session->emu;
    if (term->kind == TERM_ACHIEVEMENT)
        return need_game(play, err) && achievements_use(play->session, err) &&
               achieved(play, term->name, &(bool){false}, err);
    return emu_run_sees_screen(emu) ||
           emu_fail(err, EMU_UNSUPPORTED,
                    "%s cannot test the screen; the built-in emulator (--game FILE) can",
                    emu_name(emu));
}

static bool read_once(void *game, struct access *accesses, size_t count, struct emu_error *err)
{
    return memory_access(game, accesses, count, 0, err);
}

/* Whether an address has memory may show only when it is read. A pointer can be set later. */
static bool check_readable(struct play *play, const GPtrArray *bindings, struct emu_error *err)
{
    g_autoptr(GPtrArray) fixed = g_ptr_array_new();
    for (unsigned i = 0; i < bindings->len; i++) {
        struct binding *binding = bindings->pdata[i];
        if (binding->value.place.depth == 0)
            g_ptr_array_add(fixed, binding);
    }
    if (fixed->len > 0 && !bindings_follow(fixed, read_once, play->game, err))
        return false;
    for (unsigned i = 0; i < fixed->len; i++) {
        const struct binding *binding = fixed->pdata[i];
        if (binding->state == BINDING_FAILED)
            return emu_fail(err, binding->failure.code, "%s", binding->failure.text);
    }
    return true;
}

static bool take_script(struct play *play, const struct play_scope *scope, struct emu_error *err)
{
    play->script = script_parse(scope, play->request.script, play->request.player, err);
    if (!play->script)
        return false;
    g_autoptr(GPtrArray) probes = g_ptr_array_new();
    for (unsigned i = 0; i < play->script->conditions->len; i++) {
        const struct condition *condition = play->script->conditions->pdata[i];
        g_ptr_array_extend(probes, condition->probes, NULL, NULL);
    }
    for (int pad = 0; pad < RUN_PADS; pad++) {
        if (!emu_check_buttons(play->session->emu, pad, play->script->buttons[pad], err))
            return false;
    }
    return check_readable(play, probes, err);
}

static bool take_until(struct play *play, const struct play_scope *scope, struct emu_error *err)
{
    if (!until_parse(scope, play->request.until, &play->until, err))
        return false;
    if (play->script && play->until.has_within)
        return emu_fail(err, EMU_INVALID,
                        "it takes no \"within\" beside a `script`, whose length is the limit");
    return check_readable(play, play->until.condition->probes, err);
}

static bool check_trace(struct play *play, struct emu_error *err)
{
    const GArray *values = play->request.trace;
    g_autoptr(GPtrArray) bindings = bindings_new();
    for (unsigned i = 0; i < values->len; i++) {
        struct binding *binding = bind_value(play, value_list_at(values, i)->text, err);
        if (!binding)
            return false;
        g_ptr_array_add(bindings, binding);
    }
    return watch_has_room(play->session, bindings, err) && check_readable(play, bindings, err);
}

static bool check_request(struct play *play, const char **blamed, struct emu_error *err)
{
    const struct play_request *request = &play->request;
    struct play_scope scope = {emu_limits(play->session->emu)->frames, bind_value, allows, play};
    *blamed = NULL;
    if (!emu_may_change(play->session->emu, err))
        return false;
    *blamed = "script";
    if (request->script && !take_script(play, &scope, err))
        return false;
    *blamed = "until";
    if (request->until && !take_until(play, &scope, err))
        return false;
    *blamed = "trace";
    return !request->trace || check_trace(play, err);
}

struct play *play_new(struct session *session, const struct play_request *request,
                      const char **blamed, struct emu_error *err)
{
    g_assert(request->script || request->until);
    g_autoptr(play_t) play = g_new(struct play, 1);
    *play = (struct play){.session = session, .request = *request};
    if (request->trace && request->trace->len == 0)
        play->request.trace = NULL;
    const char *unused = NULL;
    return check_request(play, blamed ? blamed : &unused, err) ? g_steal_pointer(&play) : NULL;
}

void play_free(struct play *play)
{
    g_clear_pointer(&play->script, script_free);
    g_clear_pointer(&play->until.condition, condition_free);
    g_clear_pointer(&play->game, game_unref);
    g_free(play);
}

uint32_t play_looks(const struct play *play)
{
    return play->script ? play->script->looks : 0;
}

static void on_change(void *data, uint64_t frame, struct binding *const *values)
{
    struct play *play = data;
    if (!play->tracing)
        play->first_frame = frame;
    play->tracing = true;
    play->request.on_row(play->request.data, (uint32_t)(frame - play->first_frame), values);
}

static bool on_look(struct run *run, struct emu_error *err)
{
    const struct play *play = run->data;
    return play->request.on_look(play->request.data, run->at.frames, err);
}

static bool run_traced(struct play *play, struct run *run, struct emu_error *err)
{
    struct emu *emu = play->session->emu;
    struct watch *trace = NULL;
    if (play->request.trace) {
        if (!emu_pause(emu, true, NULL, err))
            return false;
        trace = trace_follow(play->session, play->request.trace, on_change, play, err);
        if (!trace)
            return false;
    }
    uint64_t generation = play->game ? play->game->status.generation : EMU_ANY_GENERATION;
    bool ok = emu_run(emu, generation, run, play->request.on_look ? on_look : NULL, err);
    g_clear_pointer(&trace, watch_close);
    return ok;
}

static bool conclude(const struct play *play, const struct run_place *at,
                     struct play_outcome *outcome, struct emu_error *err)
{
    outcome->met = at->end == RUN_STOPPED;
    outcome->out_of_time = at->end == RUN_OUT_OF_TIME;
    if (!play->script || !at->began || at->end == RUN_FINISHED)
        return true;
    g_autofree char *step = script_describe(play->script, at);
    g_snprintf(outcome->where, sizeof outcome->where, "%s, after %u frame%s", step,
               at->input_frames, at->input_frames == 1 ? "" : "s");
    return at->end != RUN_EXPIRED ||
           emu_fail(err, EMU_EXPIRED, "%s: the condition did not come true in %u frames", step,
                    at->input_frames);
}

bool play_run(struct play *play, struct play_outcome *outcome, struct emu_error *err)
{
    struct emu *emu = play->session->emu;
    struct run_input idle = {.frames = play->until.within};
    struct run run = {.inputs = &idle, .input_count = 1, .length = idle.frames};
    if (play->script)
        run = script_as_run(play->script);
    run.stop = play->until.condition;
    run.senses = (struct condition_senses){.achieved = achieved, .data = play};
    run.data = play;
    if (play->request.duration > 0)
        run.deadline = loop_now() + play->request.duration;

    *outcome = (struct play_outcome){0};
    if (!emu_lock(emu, err))
        return false;
    bool ok = run_traced(play, &run, err);
    emu_unlock(emu);
    outcome->frames = run.at.frames;
    return ok && conclude(play, &run.at, outcome, err);
}

static bool play_request(struct session *session, const struct play_request *request,
                         uint32_t *frames, struct emu_error *err)
{
    struct play_outcome outcome = {0};
    g_autoptr(play_t) play = play_new(session, request, NULL, err);
    bool ok = play && play_run(play, &outcome, err);
    *frames = outcome.frames;
    if (!ok && err && err->code != EMU_EXPIRED && outcome.frames > 0)
        return emu_fail(err, err->code, "after %u frames: %s", outcome.frames, err->text);
    if (!ok || !request->until || outcome.met)
        return ok;
    return emu_fail(err, EMU_EXPIRED, "\"%s\" did not come true in %u frames", request->until,
                    outcome.frames);
}

bool play_script(struct session *session, const char *text, uint32_t *frames, struct emu_error *err)
{
    return play_request(session, &(struct play_request){.script = text}, frames, err);
}

bool play_until(struct session *session, const char *text, uint32_t *frames, struct emu_error *err)
{
    return play_request(session, &(struct play_request){.until = text}, frames, err);
}
