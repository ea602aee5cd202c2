#include "backends/libretro/states.h"

#include "backends/common/state_file.h"

static bool put_state(GByteArray *out, GBytes *state, struct emu_error *err)
{
    size_t size = g_bytes_get_size(state);
    if (size == 0)
        return emu_fail(err, EMU_INVALID, "the state is empty");
    if (size > LR_STATE_LIMIT)
        return emu_fail(err, EMU_TOO_BIG, "a state has at most %zu MiB", LR_STATE_LIMIT >> 20);
    lr_put(out, g_bytes_get_data(state, NULL), size);
    return true;
}

bool lr_load_state(struct lr *lr, GBytes *state, const char *key, bool any_build,
                   enum lr_loaded *loaded, struct emu_error *err)
{
    g_auto(lr_call) call = lr_call_new(LR_LOAD_STATE);
    LR_PUT(call.request, any_build);
    lr_put_text(call.request, key);
    if ((state && !put_state(call.request, state, err)) || !lr_act(lr, &call, err))
        return false;
    LR_GET(&call.reply.body, *loaded);
    return true;
}

static bool on_save(void *backend, GBytes **state, struct emu_error *err)
{
    g_auto(lr_call) call = lr_call_new(LR_SAVE_STATE);
    if (!lr_act(backend, &call, err))
        return false;
    *state = g_bytes_ref(call.reply_bytes);
    return true;
}

static bool on_load(void *backend, GBytes *state, const char *key, struct emu_error *err)
{
    enum lr_loaded loaded;
    return lr_load_state(backend, state, key, false, &loaded, err);
}

static bool on_load_cached(void *backend, const char *key, bool *found, struct emu_error *err)
{
    enum lr_loaded loaded;
    if (!lr_load_state(backend, NULL, key, false, &loaded, err))
        return false;
    *found = loaded != LR_NOT_CACHED;
    return true;
}

static bool on_check(void *backend, GBytes *state, struct emu_error *err)
{
    g_auto(lr_call) call = lr_call_new(LR_CHECK_STATE);
    return put_state(call.request, state, err) && lr_act(backend, &call, err);
}

static bool on_core(void *backend, char **name, struct emu_error *err)
{
    g_autoptr(lr_line) player = lr_player(backend, err);
    if (!player)
        return false;
    *name = g_strdup(player->description.core_name);
    return true;
}

const struct backend_state_bytes lr_state_bytes = {
    .core = on_core,
    .save = on_save,
    .load = on_load,
    .load_cached = on_load_cached,
    .check = on_check,
};
