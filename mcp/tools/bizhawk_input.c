/* The bizhawk_* tools that press buttons and run frames. */
#include "emulator/control.h"
#include "emulator/scoped_pause.h"
#include "model/frame_loop.h"
#include "tools/bizhawk.h"

#include <inttypes.h>
#include <string.h>

/* Appends what the `player` and `buttons` members of `pad` ask for. */
static void add_presses(GArray *presses, const cJSON *pad)
{
    struct bz_press press = {.player = (uint8_t)arg_integer(pad, "player")};
    g_array_append_val(presses, press);
    const cJSON *button = NULL;
    cJSON_ArrayForEach (button, json_get(pad, "buttons")) {
        press.button = button->string;
        press.down = cJSON_IsTrue(button);
        g_array_append_val(presses, press);
    }
}

static struct bz_batch pressing(const GArray *presses)
{
    return (struct bz_batch){.presses = (const struct bz_press *)(void *)presses->data,
                             .press_count = presses->len};
}

static void say_buttons(struct call *call, const cJSON *pad, const char *none)
{
    size_t before = call->text->len;
    const cJSON *button = NULL;
    cJSON_ArrayForEach (button, json_get(pad, "buttons")) {
        if (cJSON_IsTrue(button))
            call_say(call, "%s%s", call->text->len > before ? "+" : "", button->string);
    }
    if (call->text->len == before)
        call_say(call, "%s", none);
}

bool bizhawk_press(struct call *call)
{
    g_autoptr(GArray) presses = g_array_new(FALSE, FALSE, sizeof(struct bz_press));
    add_presses(presses, call->args);
    call_say(call, "Set joypad %" PRId64 ": ", arg_integer(call->args, "player"));
    say_buttons(call, call->args, "(all released)");
    struct bz_batch batch = pressing(presses);
    return bz_request_batch(call->emu, &batch, &call->err);
}

bool bizhawk_press_multi(struct call *call)
{
    g_autoptr(GArray) presses = g_array_new(FALSE, FALSE, sizeof(struct bz_press));
    const cJSON *pads = json_get(call->args, "players");
    const cJSON *pad = NULL;
    call_say(call, "Set %d controller(s) for next frame — ", cJSON_GetArraySize(pads));
    cJSON_ArrayForEach (pad, pads) {
        add_presses(presses, pad);
        call_say(call, "%sP%" PRId64 ": ", pad == pads->child ? "" : "; ",
                 arg_integer(pad, "player"));
        say_buttons(call, pad, "(none)");
    }
    struct bz_batch batch = pressing(presses);
    return bz_request_batch(call->emu, &batch, &call->err);
}

/* mcp-bizhawk's callers expect a playing game to go on playing afterwards. */
static bool while_paused(struct call *call, bool (*action)(struct call *call))
{
    struct scoped_pause pause;
    return scoped_pause_begin(&pause, call->emu, &call->err) &&
           scoped_pause_end(&pause, action(call), &call->err);
}

static bool advance_paused(struct call *call)
{
    uint32_t count = (uint32_t)arg_integer(call->args, "count");
    struct emu_status status;
    return emu_step(call->emu, count, &call->err) && emu_status(call->emu, &status, &call->err) &&
           call_say(call, "Advanced %" PRIu32 " frame(s). Framecount: %" PRIu64, count,
                    status.frame);
}

bool bizhawk_advance(struct call *call)
{
    return while_paused(call, advance_paused);
}

struct sequence {
    struct call *call;
    const cJSON *observed, *stop; /* either may be NULL */
    const cJSON *pad;             /* of the next frame */
    unsigned total, every, played, observations;
    GString *lines;

    /* The observed values, then the one to stop on. Each frame reads them all. */
    struct bz_access accesses[BIZHAWK_OBSERVED_LIMIT + 1];
    uint8_t bytes[BIZHAWK_OBSERVED_LIMIT + 1][sizeof(uint32_t)];
    size_t count;
    uint32_t stop_value;
};

static void add_access(struct sequence *sequence, const cJSON *value)
{
    size_t index = sequence->count++;
    sequence->accesses[index] = bizhawk_access(value, bizhawk_width(value), sequence->bytes[index]);
}

static uint32_t value_at(const struct sequence *sequence, size_t index)
{
    return bizhawk_value(sequence->bytes[index], sequence->accesses[index].length);
}

static bool take_picture(struct sequence *sequence)
{
    struct call *call = sequence->call;
    const char *folder = arg_string(call->args, "screenshot_dir");
    const char *prefix = arg_string(call->args, "screenshot_prefix");
    g_autofree char *path = NULL;
    if (folder && *folder) {
        g_autofree char *absolute = bizhawk_path(folder);
        path =
            g_strdup_printf("%s/%s-%04u.png", absolute, prefix ? prefix : "obs", sequence->played);
    }
    g_autoptr(GBytes) png = NULL;
    if (!bz_request_batch(call->emu, &(struct bz_batch){.picture_path = path, .png = &png},
                          &call->err))
        return false;
    call_add_image(call, png);
    return true;
}

static bool observe(struct sequence *sequence)
{
    GString *lines = sequence->lines;
    g_string_append_printf(lines, "\n  obs[%u] frame_offset=%u", sequence->observations++,
                           sequence->played);
    size_t index = 0;
    const cJSON *value = NULL;
    cJSON_ArrayForEach (value, sequence->observed) {
        g_string_append_printf(lines, "%s%s=%" PRIu32 "%s", index == 0 ? " memory={" : ", ",
                               arg_string(value, "name"), value_at(sequence, index),
                               value->next ? "" : "}");
        index++;
    }
    if (sequence->every == 0)
        return true;
    g_string_append_printf(lines, " (image %u)", sequence->observations);
    return take_picture(sequence);
}

/* The first reading also finds a bad address before any frame has run. */
static bool begin_sequence(struct sequence *sequence)
{
    const cJSON *value = NULL;
    cJSON_ArrayForEach (value, sequence->observed)
        add_access(sequence, value);
    if (sequence->stop)
        add_access(sequence, sequence->stop);
    struct bz_batch batch = {.accesses = sequence->accesses, .access_count = sequence->count};
    if (sequence->count > 0 && !bz_request_batch(sequence->call->emu, &batch, &sequence->call->err))
        return false;
    if (sequence->stop)
        sequence->stop_value = value_at(sequence, sequence->count - 1);
    return true;
}

/* The buttons and places have BizHawk's own names, so one batch presses, steps and reads. */
static bool play_frame(void *data, uint32_t frames, const GPtrArray *probes, uint32_t *ran,
                       struct emu_error *err)
{
    struct sequence *sequence = data;
    g_assert(frames <= 1 && !probes);
    if (frames == 0)
        return true;
    g_autoptr(GArray) presses = g_array_new(FALSE, FALSE, sizeof(struct bz_press));
    add_presses(presses, sequence->pad);
    struct bz_batch batch = pressing(presses);
    batch.step = true;
    batch.accesses = sequence->accesses;
    batch.access_count = sequence->count;
    if (!bz_request_batch(sequence->call->emu, &batch, err))
        return false;
    ++*ran;
    sequence->pad = sequence->pad->next;
    task_progress(emu_loop(sequence->call->emu), ++sequence->played, sequence->total);
    return true;
}

/* A failure goes to the call's error, which is `err`. */
static bool look_at_frame(struct run *run, struct emu_error *err)
{
    (void)err;
    struct sequence *sequence = run->data;
    if (run->at.frames == 0)
        return begin_sequence(sequence);
    if (sequence->stop && value_at(sequence, sequence->count - 1) != sequence->stop_value)
        run->at.end = RUN_STOPPED;
    bool due = run->at.end == RUN_STOPPED || sequence->played == sequence->total ||
               (sequence->every > 0 && sequence->played % sequence->every == 0);
    return !due || (sequence->every == 0 && !sequence->observed) || observe(sequence);
}

static bool play_paused(struct call *call)
{
    g_autoptr(GString) lines = g_string_new(NULL);
    const cJSON *pads = json_get(call->args, "frames");
    struct sequence sequence = {.call = call,
                                .observed = json_get(call->args, "observe_memory"),
                                .stop = json_get(call->args, "stop_on_memory_change"),
                                .pad = pads->child,
                                .total = (unsigned)cJSON_GetArraySize(pads),
                                .every = (unsigned)arg_integer(call->args, "screenshot_every"),
                                .lines = lines};
    struct run run = {.inputs = &(struct run_input){.frames = sequence.total},
                      .input_count = 1,
                      .trace = look_at_frame,
                      .data = &sequence};
    if (!frame_loop(&run, &(struct machine){.data = &sequence, .advance = play_frame}, &call->err))
        return run.at.began && emu_fail(&call->err, call->err.code, "after %u of %u frames: %s",
                                        run.at.frames, sequence.total, call->err.text);
    struct emu_status status;
    return emu_status(call->emu, &status, &call->err) &&
           call_say(call,
                    "Played %u frames. Final framecount: %" PRIu64
                    ".\n%sCaptured %u observation%s.%s",
                    sequence.played, status.frame,
                    run.at.end == RUN_STOPPED ? "Stopped early — reason: memory_changed.\n" : "",
                    sequence.observations, sequence.observations == 1 ? "" : "s", lines->str);
}

bool bizhawk_play(struct call *call)
{
    const char *prefix = arg_string(call->args, "screenshot_prefix");
    int64_t every = arg_integer(call->args, "screenshot_every");
    int64_t frames = cJSON_GetArraySize(json_get(call->args, "frames"));
    if (prefix && strpbrk(prefix, "/\\"))
        return emu_fail(
            &call->err, EMU_INVALID,
            "`screenshot_prefix` starts a file's name; put folders in `screenshot_dir`");
    if (every > 0 && frames > every * BIZHAWK_PICTURE_LIMIT)
        return emu_fail(&call->err, EMU_TOO_BIG,
                        "one call returns at most %d pictures; raise `screenshot_every`",
                        BIZHAWK_PICTURE_LIMIT);
    return while_paused(call, play_paused);
}
