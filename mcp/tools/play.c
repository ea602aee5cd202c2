/* Loading a state, playing, looking at where that led and saving it, in one call. */
#include "features/play/play.h"

#include "emulator/control.h"
#include "features/store/named_states.h"
#include "tools/pictures.h"
#include "tools/tools.h"
#include "tools/trace_table.h"

#include <string.h>

#define TRACED_LIMIT 64
#define SECONDS_LIMIT 3600
/* With the pictures and the last values, this stays within the official clients' 10 MiB. */
#define LOOKS_TEXT_LIMIT ((size_t)512 * 1024)

struct attempt {
    struct call *call;
    const char *from, *save_as;
    struct play *play;
    struct trace_table trace;
    struct pictures pictures;
    bool last_picture;
    cJSON *looks;
    size_t looks_text; /* the bytes that their values take */
};

static void attempt_clear(struct attempt *attempt)
{
    g_clear_pointer(&attempt->play, play_free);
    trace_table_clear(&attempt->trace);
    cJSON_Delete(attempt->looks);
}

typedef struct attempt attempt_t;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(attempt_t, attempt_clear)

static bool observe(struct attempt *attempt, bool picture, cJSON *report)
{
    struct call *call = attempt->call;
    if (json_get(call->args, "values") && !tool_read_values(call, report))
        return false;
    return !picture || pictures_add(call, &attempt->pictures, report);
}

static void bound_values(struct attempt *attempt, cJSON *look)
{
    const cJSON *values = json_get(look, "values");
    g_autofree char *text = values ? json_print(values) : NULL;
    size_t length = text ? strlen(text) : 0;
    if (length <= LOOKS_TEXT_LIMIT - attempt->looks_text) {
        attempt->looks_text += length;
        return;
    }
    cJSON_DeleteItemFromObject(look, "values");
    cJSON_AddStringToObject(look, "values_left_out",
                            "they do not fit in the result; read fewer, or look less often");
}

static bool on_look(void *data, uint32_t frame, struct emu_error *err)
{
    struct attempt *attempt = data;
    cJSON *look = json_append_object(attempt->looks);
    cJSON_AddNumberToObject(look, "frame", frame);
    bool ok = observe(attempt, true, look);
    bound_values(attempt, look);
    if (!ok)
        *err = attempt->call->err;
    return ok;
}

static void on_row(void *data, uint32_t frame, struct binding *const *values)
{
    trace_table_add(&((struct attempt *)data)->trace, frame, values);
}

static int64_t duration_of(const struct call *call)
{
    const cJSON *seconds = json_get(call->args, "seconds");
    return seconds ? MAX((int64_t)(seconds->valuedouble * SECONDS), 1) : 0;
}

static bool check_play(struct attempt *attempt)
{
    struct call *call = attempt->call;
    if (!trace_table_init(&attempt->trace, json_get(call->args, "trace"), &call->err))
        return call_blame(call, "trace");
    struct play_request request = {
        .script = arg_string(call->args, "script"),
        .until = arg_string(call->args, "until"),
        .player = (int)arg_integer(call->args, "player") - 1,
        .duration = duration_of(call),
        .on_look = on_look,
        .trace = attempt->trace.values,
        .on_row = on_row,
        .data = attempt,
    };
    if (!request.script && !request.until)
        return emu_fail(&call->err, EMU_INVALID,
                        "give `script`, `until`, or both; the script \"look\" runs no frame");
    const char *blamed = NULL;
    attempt->play = play_new(call->session, &request, &blamed, &call->err);
    return attempt->play || (blamed && call_blame(call, blamed));
}

/* Asking for a scale, a crop or a grid is asking for a picture, unless the script has its own. */
static bool wants_last_picture(const struct call *call, uint32_t looks)
{
    if (json_get(call->args, "screenshot"))
        return arg_boolean(call->args, "screenshot");
    return looks == 0 && pictures_are_shaped(call);
}

static bool check_pictures(struct attempt *attempt)
{
    struct call *call = attempt->call;
    uint32_t looks = play_looks(attempt->play);
    attempt->last_picture = wants_last_picture(call, looks);
    if (!pictures_begin(call, &attempt->pictures))
        return false;
    if (looks > PICTURES_LIMIT - (unsigned)attempt->last_picture)
        return emu_fail(&call->err, EMU_TOO_BIG,
                        "the script looks %u times, and a result holds %d pictures, counting that "
                        "of `screenshot`; `trace` follows values without pictures",
                        looks, PICTURES_LIMIT);
    if (looks == 0 && !attempt->last_picture)
        return true;
    return view_check(call->session, &attempt->pictures.request, &call->err);
}

/* A mistake in any argument should cost neither frames nor the game as it stands. */
static bool check_all(struct attempt *attempt)
{
    struct call *call = attempt->call;
    if (!check_play(attempt) || !tool_check_values(call))
        return false;
    if (attempt->save_as && !named_states_check_save(call->session, attempt->save_as, &call->err))
        return call_blame(call, "save_as");
    return check_pictures(attempt);
}

/* The pause comes first, or a playing game would run on from the state. */
static bool load_paused(struct call *call, const char *name)
{
    bool was_paused = false;
    if (!emu_pause(call->emu, true, &was_paused, &call->err))
        return false;
    if (named_states_load(call->session, name, &call->err))
        return true;
    if (!was_paused)
        emu_pause(call->emu, false, NULL, NULL);
    return call_blame(call, "from");
}

static void report(struct attempt *attempt, const struct play_outcome *outcome)
{
    cJSON *data = call_data(attempt->call);
    cJSON_AddNumberToObject(data, "frames", outcome->frames);
    if (json_get(attempt->call->args, "until"))
        cJSON_AddBoolToObject(data, "met", outcome->met);
    if (outcome->out_of_time)
        cJSON_AddTrueToObject(data, "out_of_time");
    if (outcome->out_of_time && outcome->where[0])
        cJSON_AddStringToObject(data, "stopped_at", outcome->where);
    trace_table_report(&attempt->trace, data);
    if (attempt->looks->child)
        cJSON_AddItemToObject(data, "looks", g_steal_pointer(&attempt->looks));
}

/* What came before a failure has changed the game. What was seen of it may show the cause. */
static bool fail_after(const struct attempt *attempt, const char *about, uint32_t frames)
{
    struct call *call = attempt->call;
    const char *unsaved = attempt->save_as ? "; nothing was saved" : "";
    call->shown_on_failure = cJSON_GetArraySize(call->data) > 1 || call->blocks->child;
    if (frames > 0)
        return emu_fail(&call->err, call->err.code, "%s%u frame%s played, but then: %s%s", about,
                        frames, frames == 1 ? " was" : "s were", call->err.text, unsaved);
    return emu_fail(&call->err, call->err.code, "%s%s%s",
                    attempt->from ? "the state was loaded, but then: " : "", call->err.text,
                    unsaved);
}

static bool save(struct call *call, const char *name)
{
    if (!named_states_save(call->session, name, &call->err))
        return false;
    cJSON_AddStringToObject(call->data, "saved", name);
    return true;
}

static bool carry_out(struct attempt *attempt)
{
    struct call *call = attempt->call;
    if (attempt->from && !load_paused(call, attempt->from))
        return false;
    struct play_outcome outcome;
    struct emu_error failure;
    bool played = play_run(attempt->play, &outcome, &failure);
    report(attempt, &outcome);
    if (!played) {
        bool expired = failure.code == EMU_EXPIRED;
        if (expired)
            observe(attempt, attempt->last_picture, call->data);
        call->err = failure;
        return fail_after(attempt, expired ? "" : "at least ", outcome.frames);
    }
    /* Saving comes last, because RetroArch draws later frames while it saves. */
    if (!observe(attempt, attempt->last_picture, call->data) ||
        (attempt->save_as && !save(call, attempt->save_as)))
        return fail_after(attempt, "", outcome.frames);
    return true;
}

static bool play(struct call *call)
{
    g_auto(attempt_t) attempt = {
        .call = call,
        .from = arg_string(call->args, "from"),
        .save_as = arg_string(call->args, "save_as"),
        .looks = cJSON_CreateArray(),
    };
    /* The lock is held from the load to the save, so that nothing else moves the game between. */
    if (!check_all(&attempt) || !emu_lock(call->emu, &call->err))
        return false;
    bool ok = carry_out(&attempt);
    emu_unlock(call->emu);
    return ok;
}

static const struct arg play_args[] = {
    {"script", ARG_STRING,
     "Steps between semicolons: \"right+a 30\" holds for 30 frames, then lets go; \"start\" taps; "
     "\"wait 10\"; \"(a; wait 8) 5\" repeats; \"right until CONDITION within 300\" fails if it "
     "stays false; \"look\" adds `values` and a picture there. Buttons: up down left right a b x y "
     "start select l r l2 r2 l3 r3; 2:a is on pad 2",
     .min = 1},
    {"until", ARG_STRING,
     "Stop early at a CONDITION: \"lives < 3\", \"u8@0xC010 changed\", \"x > y and not hp = 0\"; "
     "built-in emulator: \"screen changed\", \"screen still 30\". With no script it runs 600 "
     "frames at most, or add \"within 60\". The result's `met` says whether it came true"},
    {"from", ARG_STRING, "Load this named state first", .min = 1},
    {"save_as", ARG_STRING, "Save a named state at the end", .min = 1},
    VALUES_ARG("VALUEs to read at the end"),
    {"trace", ARG_ARRAY, "VALUEs to follow: a row for each frame that changes one", .min = 1,
     .max = TRACED_LIMIT, .items = ITEMS(ARG_STRING)},
    {"screenshot", ARG_BOOLEAN, "Return the last frame's picture; scale, crop or grid imply it"},
    PICTURE_ARGS,
    {"seconds", ARG_NUMBER, "Stop after this much real time, and say how far it got",
     .max = SECONDS_LIMIT},
    {"player", ARG_INTEGER, .min = 1, .max = EMU_PLAYERS, .fallback = "1"},
    {0},
};

const struct tool play_tools[] = {
    {"emu_play", play, TOOL_CHANGES_GAME | TOOL_DESTRUCTIVE,
     "Play frame-exact input, then read values and take a picture. All is checked before a frame "
     "runs. Ends paused, with the script's buttons released. Slower than real time, except on the "
     "built-in emulator: keep to a few hundred frames a call, or give `seconds`.",
     play_args},
    {0},
};

const char play_instructions[] =
    "To play: look at `scale` 3 or 4, since small pictures are misread. Keep a checkpoint with "
    "emu_play's `save_as`, try each idea `from` it with a `trace` of the values that matter, and "
    "save the best. Prefer \"right until CONDITION\" to counting frames. Write what you learn, and "
    "which state to go on from, in emu_notes: states, notes and variables outlast this "
    "conversation. emu_play and stepping leave the game paused. If someone was playing it, resume "
    "it with emu_control when you are done.";
