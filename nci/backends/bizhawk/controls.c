#include "backends/bizhawk/controls.h"

#include "backends/bizhawk/origin.h"

/* A step is sent in parts, so that it can be interrupted and a dead client's ends soon. The next
 * part arrives while BizHawk waits for its next frame, so this costs no time. */
#define STEP_PART 10U
#define SLOWEST_FRAME (100 * MILLISECONDS)

/* For a reboot, or a state of a large console. */
#define SLOW_ACTION (30 * SECONDS)

/* Once sent, an action is waited for, so that its outcome is known. */
static bool act(struct bz *bz, struct bz_call *call, struct emu_error *err)
{
    if (!task_may_continue(bz->loop, err))
        return false;
    task_shield(bz->loop);
    bool ok = bz_link_run(bz->link, call, err);
    task_unshield(bz->loop);
    return ok;
}

/* The long wait is only for a BizHawk that has just been seen to answer. */
static bool allow_long(struct bz *bz, struct bz_call *call, struct emu_error *err)
{
    struct bz_info info;
    call->runs_for = SLOW_ACTION;
    return bz_ask_info(bz, &info, err);
}

static bool take_success(struct bz_call *call, struct emu_error *err)
{
    struct bz_bytes body;
    return bz_take_result(&call->results, &body, err);
}

bool bz_pause(void *backend, bool paused, bool *was_paused, struct emu_error *err)
{
    uint32_t was = 0;
    g_auto(bz_call) call = bz_call_new(true);
    bz_put_pause(call.batch, paused);
    if (!act(backend, &call, err) || !bz_take_number(&call.results, &was, err))
        return false;
    *was_paused = was != 0;
    return true;
}

bool bz_step(void *backend, uint32_t frames, uint32_t *stepped, struct emu_error *err)
{
    struct bz *bz = backend;
    do {
        uint32_t part = MIN(frames - *stepped, STEP_PART);
        g_auto(bz_call) call = bz_call_new(true);
        call.runs_for = part * SLOWEST_FRAME;
        bz_put_step(call.batch, part, *stepped > 0);
        if (!act(bz, &call, err) || !take_success(&call, err))
            return false;
        *stepped += part;
        if (frames > 0)
            task_progress(bz->loop, *stepped, frames);
    } while (*stepped < frames);
    return true;
}

bool bz_reset(void *backend, struct emu_error *err)
{
    g_auto(bz_call) call = bz_call_new(true);
    bz_put_reset(call.batch);
    return allow_long(backend, &call, err) && act(backend, &call, err) && take_success(&call, err);
}

static bool use_slot(struct bz *bz, bool save, int slot, struct emu_error *err)
{
    g_auto(bz_call) call = bz_call_new(true);
    uint16_t number = slot == EMU_SLOT_CURRENT ? BZ_SLOT_SELECTED : (uint16_t)slot;
    bz_put_state(call.batch, save, number, NULL);
    if (!allow_long(bz, &call, err))
        return false;
    if (!save && !bz_require_same_origin(bz, number, NULL, SLOW_ACTION, err))
        return false;
    return act(bz, &call, err) && take_success(&call, err);
}

bool bz_save(void *backend, int slot, struct emu_error *err)
{
    return use_slot(backend, true, slot, err);
}

bool bz_load(void *backend, int slot, struct emu_error *err)
{
    return use_slot(backend, false, slot, err);
}

bool bz_select_slot(void *backend, int slot, bool relative, struct emu_error *err)
{
    g_auto(bz_call) call = bz_call_new(true);
    bz_put_slot(call.batch, slot, relative);
    return act(backend, &call, err) && take_success(&call, err);
}

static bool take_picture(struct bz_call *call, GBytes **png, struct emu_error *err)
{
    struct bz_bytes body;
    if (!bz_take_result(&call->results, &body, err))
        return false;
    if (png)
        *png = g_bytes_new(body.data, body.length);
    return true;
}

bool bz_screenshot(void *backend, GBytes **png, struct emu_error *err)
{
    struct bz *bz = backend;
    g_auto(bz_call) call = bz_call_new(!png);
    bz_put_screenshot(call.batch, png != NULL, NULL);
    return bz_link_run(bz->link, &call, err) && take_picture(&call, png, err);
}

bool bz_message(void *backend, const char *line, struct emu_error *err)
{
    g_auto(bz_call) call = bz_call_new(true);
    bz_put_message(call.batch, line);
    return bz_do(backend, &call, err);
}

bool bz_hold(void *backend, int player, uint16_t buttons, struct emu_error *err)
{
    g_auto(bz_call) call = bz_call_new(false);
    bz_put_hold(call.batch, (uint8_t)(player + 1), buttons);
    return act(backend, &call, err) && take_success(&call, err);
}

bool bz_held(void *backend, int player, uint16_t *buttons, struct emu_error *err)
{
    struct bz *bz = backend;
    uint32_t mask = 0;
    g_auto(bz_call) call = bz_call_new(false);
    bz_put_held(call.batch, (uint8_t)(player + 1));
    if (!bz_link_run(bz->link, &call, err) || !bz_take_number(&call.results, &mask, err))
        return false;
    *buttons = (uint16_t)mask;
    return true;
}

/* Only the bridge knows the core's buttons. No frame runs within a batch, so the game sees nothing
 * of this hold. */
bool bz_check_buttons(void *backend, int player, uint16_t buttons, struct emu_error *err)
{
    uint16_t held = 0;
    if (!bz_held(backend, player, &held, err))
        return false;
    g_auto(bz_call) call = bz_call_new(false);
    bz_put_hold(call.batch, (uint8_t)(player + 1), buttons);
    bz_put_hold(call.batch, (uint8_t)(player + 1), held);
    return act(backend, &call, err) && take_success(&call, err);
}

/* Returns how many operations come before the accesses. */
static unsigned put_batch(const struct bz_batch *batch, struct bz_call *call)
{
    const bool parts[] = {batch->load, batch->save, batch->press_count > 0, batch->step};
    if (batch->load)
        bz_put_state(call->batch, false, 0, batch->load);
    if (batch->save)
        bz_put_state(call->batch, true, 0, batch->save);
    if (batch->press_count > 0)
        bz_put_press(call->batch, batch->presses, batch->press_count);
    if (batch->step)
        bz_put_step(call->batch, 1, true);
    unsigned controls = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        controls += parts[i];

    call->changes = controls > 0 || batch->picture_path;
    for (size_t i = 0; i < batch->access_count; i++) {
        const struct bz_access *access = &batch->accesses[i];
        struct bz_target target = {access->domain && *access->domain ? BZ_NAMED : BZ_CURRENT,
                                   access->domain, access->address};
        call->changes |= access->write;
        if (access->write)
            bz_put_write(call->batch, target, true,
                         (struct bz_bytes){access->data, access->length});
        else
            bz_put_read(call->batch, target, true, (uint32_t)access->length);
    }
    if (batch->picture_path || batch->png)
        bz_put_screenshot(call->batch, batch->png != NULL, batch->picture_path);
    return controls;
}

bool bz_run_batch(void *backend, struct bz_batch *batch, struct emu_error *err)
{
    struct bz *bz = backend;
    g_auto(bz_call) call = bz_call_new(false);
    unsigned controls = put_batch(batch, &call);
    if ((batch->load || batch->save) && !allow_long(bz, &call, err))
        return false;
    if (batch->load && !bz_require_same_origin(bz, 0, batch->load, SLOW_ACTION, err))
        return false;
    if (!(controls > 0 ? act(bz, &call, err) : bz_link_run(bz->link, &call, err)))
        return false;

    for (unsigned i = 0; i < controls; i++) {
        if (!take_success(&call, err))
            return false;
    }
    for (size_t i = 0; i < batch->access_count; i++) {
        const struct bz_access *access = &batch->accesses[i];
        struct emu_span span = {
            .write = access->write, .length = access->length, .data = access->data};
        if (!bz_take_span(&call.results, &span, err))
            return false;
        if (span.done < span.length)
            return emu_fail(err, EMU_IO, "the bridge moved only part of the bytes");
    }
    return (!batch->picture_path && !batch->png) || take_picture(&call, batch->png, err);
}
