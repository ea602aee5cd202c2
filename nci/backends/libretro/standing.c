#include "backends/libretro/standing.h"

#include "backends/libretro/binding_codec.h"
#include "emulator/status.h"

void lr_standing_take_sample(struct lr *lr, struct lr_reader *sample)
{
    uint32_t number;
    LR_GET(sample, number);
    const GPtrArray *bindings = lr->standing.bindings;
    if (!bindings || number != lr->standing_number)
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
        lr_get(sample, binding->bytes, binding->value.type.size);
    }
    lr->standing.sampled(lr->standing.data);
}

void lr_standing_drop(struct lr *lr)
{
    g_clear_pointer(&lr->standing.bindings, g_ptr_array_unref);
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
    lr_standing_drop(lr);
    if (empty && !lr_is_running(lr->player))
        return true;
    g_autoptr(lr_line) player = lr_player(lr, err);
    if (!player ||
        (!empty && !emu_require_generation(standing->generation, player->generation, err)))
        return false;

    lr->standing = *standing;
    lr->standing.generation = player->generation;
    g_ptr_array_ref(standing->bindings);
    lr->standing_number++;
    lr_listen(lr, player);
    g_auto(lr_call) call = lr_call_new(LR_STAND);
    LR_PUT(call.request, lr->standing_number);
    lr_put_bindings(call.request, standing->bindings);
    return lr_call_on(lr, player, &call, err) || (empty && call.hung_up);
}

const struct backend_standing lr_standing = {.replace = replace, .samples = true};
