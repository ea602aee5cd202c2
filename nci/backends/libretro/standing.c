#include "backends/libretro/standing.h"

#include "backends/libretro/binding_codec.h"
#include "emulator/status.h"

void lr_standing_take_sample(struct lr *lr, struct lr_reader *sample)
{
    uint32_t number;
    uint64_t frame;
    uint64_t missed;
    LR_GET(sample, number);
    LR_GET(sample, frame);
    LR_GET(sample, missed);
    const GPtrArray *bindings = number == lr->standing_number ? lr->standing.bindings : NULL;
    if (number + 1 == lr->standing_number)
        bindings = lr->outgoing;
    if (!bindings)
        return;
    while (sample->left > 0 && !sample->bad) {
        uint32_t index;
        uint8_t state;
        LR_GET(sample, index);
        LR_GET(sample, state);
        if (index >= bindings->len)
            return;
        struct binding *binding = bindings->pdata[index];
        binding->state = state;
        binding->fresh = true;
        lr_get(sample, binding->bytes, binding->value.type.size);
    }
    lr->standing.sampled(lr->standing.data, frame, missed);
}

void lr_standing_drop(struct lr *lr)
{
    g_clear_pointer(&lr->standing.bindings, g_ptr_array_unref);
    g_clear_pointer(&lr->outgoing, g_ptr_array_unref);
}

void lr_standing_end(struct lr *lr, uint64_t generation)
{
    if (!lr->standing.bindings || lr->standing.generation != generation)
        return;
    lr_standing_drop(lr);
    if (lr->standing.ended)
        lr->standing.ended(lr->standing.data);
}

/* An empty list too is told of its generation's end: a watch may find a place in the next game. */
static bool replace(void *backend, const struct emu_standing *standing, struct emu_error *err)
{
    struct lr *lr = backend;
    bool empty = standing->bindings->len == 0;
    if (empty && !lr_is_running(lr->player)) {
        lr_standing_drop(lr);
        return true;
    }
    g_autoptr(lr_line) player = lr_player(lr, err);
    if (!player ||
        (!empty && !emu_require_generation(standing->generation, player->generation, err))) {
        lr_standing_drop(lr);
        return false;
    }

    /* Else a trace would miss the frames that run while another joins or leaves. */
    g_clear_pointer(&lr->outgoing, g_ptr_array_unref);
    lr->outgoing = lr->standing.bindings;
    lr->standing = *standing;
    lr->standing.generation = player->generation;
    g_ptr_array_ref(standing->bindings);
    lr->standing_number++;
    lr_listen(lr, player);
    g_auto(lr_call) call = lr_call_new(LR_STAND);
    LR_PUT(call.request, lr->standing_number);
    lr_put_bindings(call.request, standing->bindings);
    bool ok = lr_call_on(lr, player, &call, err) || (empty && call.hung_up);
    g_clear_pointer(&lr->outgoing, g_ptr_array_unref);
    return ok;
}

const struct backend_standing lr_standing = {.replace = replace, .samples = true};
