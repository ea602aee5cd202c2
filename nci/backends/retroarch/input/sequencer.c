#include "backends/retroarch/input/sequencer.h"

#include "backends/retroarch/generation.h"
#include "backends/retroarch/input/stale_mark.h"
#include "emulator/status.h"

/* A reply does not prove that its poll has ended, so the next datagram waits. A paused RetroArch
 * sleeps 10 ms between polls: this is the middle of that sleep, and replies closer together than
 * SAME_POLL may be of one poll. */
#define AFTER_REPLY (5 * MILLISECONDS)
#define SAME_POLL (9 * MILLISECONDS)
#define EXPECT_POLLS 6

/* On a busy machine RetroArch can be kept off the processor in mid-poll for longer than any such
 * wait. Where its process can be seen, it is watched until it has gone to sleep. */
#define WATCH_INTERVAL (1 * MILLISECONDS)
#define WATCH_PATIENCE (1 * SECONDS)
#define PLAYING_PATIENCE (200 * MILLISECONDS) /* in fast-forward it never sleeps */

static bool take_status(struct ra_sequencer *sequencer, const struct emu_status *status,
                        struct emu_error *err)
{
    sequencer->heard = loop_now();
    sequencer->state = status->state;
    if (status->state == EMU_STATE_PLAYING)
        ra_stale_mark_remove(sequencer->ra);
    if (status->state == EMU_STATE_UNKNOWN)
        return true;
    if (!emu_require_game(status, err))
        return false;
    return emu_same_game(status, &sequencer->game) ||
           emu_fail(err, EMU_NO_GAME, "another game was loaded in the middle of the action");
}

/* Moves `*awake` on to when RetroArch was last seen not to sleep. */
static bool see_poll_end(struct ra_sequencer *sequencer, int64_t *awake)
{
    struct retroarch *ra = sequencer->ra;
    int64_t patience = sequencer->sleepless ? SAME_POLL : PLAYING_PATIENCE;
    if (sequencer->state == EMU_STATE_PAUSED)
        patience = WATCH_PATIENCE;
    int64_t deadline = loop_now() + patience;
    struct ra_activity now;
    do {
        if (!task_sleep(ra->loop, WATCH_INTERVAL, NULL) || !ra_process_activity(&ra->process, &now))
            return false;
        if (loop_now() > deadline) {
            sequencer->sleepless = true;
            return false;
        }
        if (!now.asleep)
            *awake = loop_now();
    } while (!now.asleep);

    sequencer->late |= sequencer->hurried && now.sleeps != sequencer->sleeps + 1;
    sequencer->sleeps = now.sleeps;
    return true;
}

static bool let_poll_end(struct ra_sequencer *sequencer, struct emu_error *err)
{
    struct loop *loop = sequencer->ra->loop;
    int64_t others_heard = ra_link_hold(sequencer->ra->link, !sequencer->watched);
    int64_t quiet_until = MAX(sequencer->heard, others_heard) + AFTER_REPLY;
    int64_t awake = sequencer->heard;
    sequencer->parted = sequencer->watched && see_poll_end(sequencer, &awake);
    bool ok = sequencer->parted || task_sleep(loop, quiet_until - loop_now(), err);
    ra_link_release(sequencer->ra->link);
    sequencer->late |= sequencer->hurried && loop_now() - awake > SAME_POLL;
    sequencer->hurried = false;
    return ok;
}

static bool begin(struct ra_sequencer *sequencer, struct retroarch *ra,
                  struct emu_transfer *transfer, struct emu_error *err)
{
    struct emu_transfer first = transfer ? *transfer : (struct emu_transfer){0};
    *sequencer = (struct ra_sequencer){.ra = ra, .began = loop_now()};
    first.status = &sequencer->game;
    ra_process_find(&ra->process);
    if (!ra_transfer(ra, &first, err) || !take_status(sequencer, &sequencer->game, err))
        return false;
    sequencer->watched = ra->process.core != NULL;
    return true;
}

bool ra_sequencer_begin(struct ra_sequencer *sequencer, struct retroarch *ra,
                        struct emu_transfer *transfer, struct emu_error *err)
{
    return begin(sequencer, ra, transfer, err) && emu_require_game(&sequencer->game, err);
}

bool ra_sequencer_begin_blind(struct ra_sequencer *sequencer, struct retroarch *ra,
                              struct emu_error *err)
{
    return begin(sequencer, ra, NULL, err);
}

bool ra_sequencer_look(struct ra_sequencer *sequencer, struct emu_transfer *transfer,
                       struct emu_error *err)
{
    struct emu_status status;
    struct emu_transfer look = transfer ? *transfer : (struct emu_transfer){0};
    look.status = &status;
    return let_poll_end(sequencer, err) && ra_transfer(sequencer->ra, &look, err) &&
           take_status(sequencer, &status, err);
}

bool ra_sequencer_read(struct ra_sequencer *sequencer, const struct emu_transfer *read,
                       const struct emu_transfer *along, struct emu_error *err)
{
    struct emu_status status;
    struct emu_transfer look = *read;
    look.status = &status;
    look.along = along ? along->spans : NULL;
    look.along_count = along ? along->count : 0;
    return let_poll_end(sequencer, err) && ra_generation_transfer(sequencer->ra, &look, err) &&
           take_status(sequencer, &status, err);
}

static bool wait_polls(struct ra_sequencer *sequencer, unsigned polls, struct emu_error *err)
{
    for (; polls > 0; polls--) {
        int64_t last = sequencer->heard;
        do {
            if (!ra_sequencer_look(sequencer, NULL, err))
                return false;
        } while (!sequencer->parted && sequencer->heard - last < SAME_POLL);
    }
    return true;
}

static bool send_once(struct ra_sequencer *sequencer, struct ra_link_call *command,
                      struct emu_error *err)
{
    struct ra_status_query query;
    ra_status_query_init(sequencer->ra, &query);
    struct ra_link_call calls[] = {*command, query.calls[0], query.calls[1]};
    struct ra_link_batch batch = {.calls = calls, .count = 1 + query.count};
    struct emu_error failure;
    if (!let_poll_end(sequencer, err))
        return false;
    if (!ra_link_once(sequencer->ra->link, &batch, &failure)) {
        /* Any one reply proves that the datagram arrived. */
        if (failure.code == EMU_TIMEOUT &&
            (calls[0].answered || calls[1].answered || calls[2].answered)) {
            command->answered = calls[0].answered;
            sequencer->heard = loop_now();
            return true;
        }
        sequencer->fate_unknown = failure.code != EMU_REFUSED;
        return emu_fail(err, failure.code, "%s%s",
                        sequencer->fate_unknown ? "the key press may or may not act, and was not "
                                                  "sent again: "
                                                : "",
                        failure.text);
    }
    command->answered = calls[0].answered;
    struct emu_status status;
    return ra_status_query_result(&query, &status, err) && take_status(sequencer, &status, err);
}

static bool send_keys(struct ra_sequencer *sequencer, unsigned keys, struct emu_error *err)
{
    struct ra_link_call call = {.command = {.verb = WIRE_HOTKEY, .number = keys}};
    if (keys & (KEY_ADVANCE | KEY_PAUSE))
        sequencer->ra->stepped = !(keys & KEY_PAUSE);
    return send_once(sequencer, &call, err);
}

static bool press(struct ra_sequencer *sequencer, unsigned keys, struct emu_error *err)
{
    return send_keys(sequencer, keys, err) && wait_polls(sequencer, 1, err);
}

bool ra_sequencer_try_command(struct ra_sequencer *sequencer, enum ra_wire_verb verb, int number,
                              bool *known, struct emu_error *err)
{
    struct ra_link_call call = {.command = {.verb = verb, .number = (uint32_t)number},
                                .optional = true};
    bool ok = send_once(sequencer, &call, err);
    *known = call.answered;
    return ok;
}

bool ra_sequencer_ignored(const struct ra_sequencer *sequencer, enum ra_request request,
                          const char *what, struct emu_error *err)
{
    g_autoptr(ra_settings) settings = ra_settings_now(sequencer->ra);
    g_autofree char *causes =
        ra_likely_causes(settings, request, sequencer->state != EMU_STATE_PLAYING);
    return emu_fail(err, EMU_TIMEOUT, "RetroArch did not %s; %s", what, causes);
}

bool ra_sequencer_is_still_paused(const struct ra_sequencer *sequencer, struct emu_error *err)
{
    return sequencer->state == EMU_STATE_PAUSED ||
           emu_fail(err, EMU_BUSY, "the game was resumed in the middle of the action");
}

static bool expect(struct ra_sequencer *sequencer, enum emu_state state, struct emu_error *err)
{
    for (unsigned polls = 0; sequencer->state != state; polls++) {
        if (polls == EXPECT_POLLS)
            return state == EMU_STATE_PAUSED
                       ? ra_sequencer_ignored(sequencer, RA_ASKED_PAUSE, "pause", err)
                       : ra_sequencer_ignored(sequencer, RA_ASKED_KEY, "resume", err);
        if (!wait_polls(sequencer, 1, err))
            return false;
    }
    return true;
}

static bool ensure(struct ra_sequencer *sequencer, enum emu_state state, struct emu_error *err)
{
    if (sequencer->state == state)
        return true;
    if (press(sequencer, KEY_PAUSE, err))
        return expect(sequencer, state, err);
    /* Here the status can settle a press whose replies were lost. */
    if (!sequencer->fate_unknown || !expect(sequencer, state, NULL))
        return false;
    sequencer->fate_unknown = false;
    return true;
}

static bool run_step(struct ra_sequencer *sequencer, const struct ra_step *step,
                     struct emu_error *err)
{
    switch (step->kind) {
    case STEP_PRESS:
        return press(sequencer, step->value, err);
    case STEP_LEAD:
        sequencer->hurried = send_keys(sequencer, step->value, err);
        return sequencer->hurried;
    case STEP_WAIT:
        return wait_polls(sequencer, step->value, err);
    default:
        return ensure(sequencer, (enum emu_state)step->value, err);
    }
}

bool ra_sequencer_run(struct ra_sequencer *sequencer, const struct ra_step *steps,
                      struct emu_error *err)
{
    struct loop *loop = sequencer->ra->loop;
    bool ok = task_may_continue(loop, err);
    task_shield(loop);
    for (; ok && steps->kind != STEP_END; steps++)
        ok = run_step(sequencer, steps, err);
    task_unshield(loop);
    return ok;
}

bool ra_sequencer_do(struct ra_sequencer *sequencer, enum ra_step_kind kind, unsigned value,
                     struct emu_error *err)
{
    return ra_sequencer_run(sequencer, (struct ra_step[]){{kind, value}, {STEP_END, 0}}, err);
}
