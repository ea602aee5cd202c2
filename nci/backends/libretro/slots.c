#include "backends/libretro/slots.h"

#include "backends/common/state_file.h"
#include "backends/libretro/slot_folder.h"
#include "backends/libretro/states.h"
#include "base/file.h"
#include "base/work.h"

static char *slot_prefix(struct lr *lr, int *slot, struct emu_error *err)
{
    g_autoptr(lr_line) player = lr_player(lr, err);
    if (!player)
        return NULL;
    if (slot && *slot == EMU_SLOT_CURRENT)
        *slot = player->board->slot;
    return lr_slot_prefix(lr, player, err);
}

static char *slot_path(struct lr *lr, int *slot, struct emu_error *err)
{
    g_autofree char *prefix = slot_prefix(lr, slot, err);
    if (!prefix || *slot == 0)
        return g_steal_pointer(&prefix);
    return g_strdup_printf("%s%d", prefix, *slot);
}

static bool on_describe(void *backend, const struct emu_status *status, struct emu_slots *slots,
                        struct emu_error *err)
{
    (void)status;
    g_autoptr(lr_line) player = lr_player(backend, err);
    if (!player)
        return false;
    *slots = (struct emu_slots){.selected = player->board->slot, .verified = true};
    return true;
}

static bool on_select(void *backend, int slot, bool relative, struct emu_error *err)
{
    g_autoptr(lr_line) player = lr_player(backend, err);
    if (!player)
        return false;
    if (relative)
        slot = CLAMP(player->board->slot + slot, 0, EMU_SLOT_MAX);
    g_auto(lr_call) call = lr_call_new(LR_SET_SLOT);
    LR_PUT(call.request, slot);
    return lr_call_keeper(backend, &call, err);
}

struct slot_file {
    const char *path;
    GBytes *state;
};

static bool write_slot(void *data, struct emu_error *err)
{
    const struct slot_file *file = data;
    return file_write(file->path, g_bytes_get_data(file->state, NULL),
                      g_bytes_get_size(file->state), err);
}

static bool on_save(void *backend, int slot, struct emu_error *err)
{
    struct lr *lr = backend;
    g_autofree char *path = slot_path(lr, &slot, err);
    g_autoptr(GBytes) state = NULL;
    if (!path || !lr_state_bytes.save(lr, &state, err))
        return false;
    task_shield(lr->loop);
    bool ok = work_run(lr->loop, write_slot, &(struct slot_file){path, state}, err);
    task_unshield(lr->loop);
    return ok;
}

static GBytes *read_slot(struct lr *lr, int *slot, struct emu_error *err)
{
    err = EMU_ERROR_OR_OWN(err);
    g_autofree char *path = slot_path(lr, slot, err);
    if (!path)
        return NULL;
    GString *file = file_read_on_worker(lr->loop, path, LR_STATE_LIMIT, err);
    if (!file && err->code == EMU_NOT_FOUND)
        emu_fail(err, EMU_NOT_FOUND, "slot %d is empty", *slot);
    return file ? g_string_free_to_bytes(file) : NULL;
}

static bool on_read(void *backend, int slot, GBytes **state, struct emu_error *err)
{
    *state = read_slot(backend, &slot, err);
    return *state != NULL;
}

static bool on_load(void *backend, int slot, struct emu_error *err)
{
    struct lr *lr = backend;
    enum lr_loaded loaded;
    g_clear_pointer(&lr->load_warning, g_free);
    g_autoptr(GBytes) state = read_slot(lr, &slot, err);
    if (!state || !lr_load_state(lr, state, NULL, true, &loaded, err))
        return false;
    if (loaded == LR_LOADED_OTHER_BUILD)
        lr->load_warning = g_strdup_printf(
            "slot %d was saved with another build of this game, which may not go on from it", slot);
    return true;
}

static const char *on_warning(void *backend)
{
    return ((struct lr *)backend)->load_warning;
}

static int by_number(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b;
}

static bool on_occupied(void *backend, GArray *slots, struct emu_error *err)
{
    g_autofree char *prefix = slot_prefix(backend, NULL, err);
    if (!prefix)
        return false;
    g_autofree char *path = g_path_get_dirname(prefix);
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        int slot = 0;
        if (lr_slot_number(prefix, name, &slot))
            g_array_append_val(slots, slot);
    }
    g_array_sort(slots, by_number);
    return true;
}

const struct backend_states lr_slots = {
    .describe = on_describe,
    .save = on_save,
    .load = on_load,
    .select = on_select,
    .occupied = on_occupied,
    .read = on_read,
    .warning = on_warning,
};
