#include "backends/bizhawk/state_bytes.h"

#include "backends/bizhawk/controls.h"

#include <string.h>

#define STATE_LIMIT (256U * 1024 * 1024)
#define PIECE ((size_t)1024 * 1024)
#define NAME_WITHIN 4096 /* of the zip's first member */
#define ZIP_END "PK\5\6"
#define ZIP_END_SIZE 22

/* Sets `*path`, to be freed. On success, needs end_scratch. */
static bool begin_scratch(struct bz *bz, uint16_t slot, char **path, struct emu_error *err)
{
    if (!task_lock(bz->loop, &bz->scratch, err))
        return false;
    struct bz_bytes body;
    g_auto(bz_call) call = bz_call_new(false);
    bz_put_new_scratch(call.batch, slot);
    bool ran = bz_link_run(bz->link, &call, err);
    bool too_old = ran && slot == BZ_SLOT_NONE && bz_unsupported(call.results);
    if (ran && bz_take_result(&call.results, &body, err)) {
        *path = g_strndup((const char *)body.data, MIN(body.length, BZ_TEXT_LIMIT));
        /* To the bridge, no path means a slot. */
        if (**path)
            return true;
        emu_fail(err, EMU_IO, "the bridge named no scratch file");
    }
    if (too_old)
        emu_fail(
            err, EMU_UNSUPPORTED,
            "this bridge is too old for named states; open this emufs's bridge.lua in BizHawk");
    task_unlock(&bz->scratch);
    return false;
}

/* Returns `ok`. If this is not heard, the file goes with the next one, or with the connection. */
static bool end_scratch(struct bz *bz, bool ok)
{
    g_auto(bz_call) call = bz_call_new(false);
    bz_put_drop_scratch(call.batch);
    bz_do(bz, &call, NULL);
    task_unlock(&bz->scratch);
    return ok;
}

static bool fetch(struct bz *bz, GBytes **state, struct emu_error *err)
{
    g_autoptr(GByteArray) content = g_byte_array_new();
    struct bz_bytes piece;
    do {
        g_auto(bz_call) call = bz_call_new(false);
        bz_put_read_scratch(call.batch, content->len);
        if (!bz_link_run(bz->link, &call, err) || !bz_take_result(&call.results, &piece, err))
            return false;
        if (piece.length > STATE_LIMIT - content->len)
            return emu_fail(err, EMU_TOO_BIG, "the state is over the limit of %u MiB",
                            STATE_LIMIT >> 20);
        g_byte_array_append(content, piece.data, (unsigned)piece.length);
    } while (piece.length == PIECE);
    *state = g_byte_array_free_to_bytes(g_steal_pointer(&content));
    return true;
}

static bool deliver(struct bz *bz, GBytes *state, struct emu_error *err)
{
    size_t size = 0;
    const uint8_t *data = g_bytes_get_data(state, &size);
    for (size_t at = 0; at < size; at += PIECE) {
        g_auto(bz_call) call = bz_call_new(true);
        bz_put_append_scratch(call.batch, (struct bz_bytes){data + at, MIN(PIECE, size - at)});
        if (!bz_do(bz, &call, err))
            return false;
    }
    return true;
}

bool bz_bytes_save(void *backend, GBytes **state, struct emu_error *err)
{
    g_autofree char *path = NULL;
    if (!begin_scratch(backend, BZ_SLOT_NONE, &path, err))
        return false;
    bool saved = bz_run_batch(backend, &(struct bz_batch){.save = path}, err);
    return end_scratch(backend, saved && fetch(backend, state, err));
}

bool bz_bytes_check_save(void *backend, struct emu_error *err)
{
    g_autofree char *path = NULL;
    return begin_scratch(backend, BZ_SLOT_NONE, &path, err) && end_scratch(backend, true);
}

bool bz_bytes_check(void *backend, GBytes *state, struct emu_error *err)
{
    (void)backend;
    size_t size = 0;
    const uint8_t *data = g_bytes_get_data(state, &size);
    if (size < ZIP_END_SIZE || memcmp(data, "PK", 2) != 0 ||
        !memmem(data, MIN(size, NAME_WITHIN), "BizState", strlen("BizState")))
        return emu_fail(err, EMU_INVALID, "that is not a BizHawk state");
    size_t tail = MIN(size, ZIP_END_SIZE + UINT16_MAX);
    if (!memmem(data + size - tail, tail - ZIP_END_SIZE + strlen(ZIP_END), ZIP_END,
                strlen(ZIP_END)))
        return emu_fail(err, EMU_INVALID, "the state is damaged: it is cut short");
    return true;
}

/* The scratch file's name means nothing to the user, and a refusal is the state's fault. */
static void blame_state(const char *path, struct emu_error *err)
{
    err = EMU_ERROR_OR_OWN(err);
    g_autoptr(GString) text = g_string_new(err->text);
    if (g_string_replace(text, path, "the state", 0) > 0)
        emu_fail(err, err->code == EMU_IO ? EMU_INVALID : err->code, "%s", text->str);
}

bool bz_bytes_load(void *backend, GBytes *state, const char *key, struct emu_error *err)
{
    (void)key;
    g_autofree char *path = NULL;
    if (!bz_bytes_check(backend, state, err) || !begin_scratch(backend, BZ_SLOT_NONE, &path, err))
        return false;
    if (!deliver(backend, state, err))
        return end_scratch(backend, false);
    bool loaded = bz_run_batch(backend, &(struct bz_batch){.load = path}, err);
    if (!loaded)
        blame_state(path, err);
    return end_scratch(backend, loaded);
}

bool bz_occupied_slots(void *backend, GArray *slots, struct emu_error *err)
{
    struct bz *bz = backend;
    g_auto(bz_call) call = bz_call_new(false);
    bz_put_occupied(call.batch);
    if (!bz_link_run(bz->link, &call, err))
        return false;
    if (bz_unsupported(call.results))
        return true;
    struct bz_bytes numbers;
    if (!bz_take_result(&call.results, &numbers, err))
        return false;
    for (size_t i = 0; i < MIN(numbers.length, EMU_SLOT_MAX); i++)
        g_array_append_vals(slots, &(int){numbers.data[i]}, 1);
    return true;
}

bool bz_read_slot(void *backend, int slot, GBytes **state, struct emu_error *err)
{
    g_autofree char *path = NULL;
    if (!begin_scratch(backend, (uint16_t)slot, &path, err))
        return false;
    return end_scratch(backend, fetch(backend, state, err));
}
