/* BizHawk, through bridge.lua, behind the back-end interface. */
#include "backends/bizhawk/backend.h"

#include "backends/bizhawk/check.h"
#include "backends/bizhawk/controls.h"
#include "backends/bizhawk/freezes.h"
#include "backends/bizhawk/map.h"
#include "backends/bizhawk/memory.h"
#include "backends/bizhawk/state_bytes.h"
#include "backends/common/network.h"

static const struct backend_option own_options[] = {NETWORK_OPTIONS("BIZHAWK", "8766"), {0}};

static void *on_open(struct loop *loop, const struct emu_options *options,
                     struct backend_info *info, struct emu_error *err)
{
    struct sockaddr_in address;
    if (!network_open(options, &address, info, err))
        return NULL;
    struct bz *bz = g_new(struct bz, 1);
    *bz = (struct bz){
        .loop = loop,
        .where = g_strdup_printf("%s:%u", emu_own_option(options, "host"), ntohs(address.sin_port)),
        .link = bz_link_new(loop, &address, options->timeout_ms * MILLISECONDS),
        .domain_names = g_ptr_array_new_with_free_func(g_free),
        .frozen = g_byte_array_new(),
    };
    generations_init(&bz->generations, bz_transfer, bz);
    return bz;
}

static void on_close(void *backend)
{
    struct bz *bz = backend;
    bz_link_free(bz->link);
    g_ptr_array_unref(bz->domain_names);
    g_clear_pointer(&bz->frozen, g_byte_array_unref);
    g_free(bz->where);
    g_free(bz);
}

static bool on_transfer(void *backend, struct emu_transfer *transfer, struct emu_error *err)
{
    return generations_transfer(&((struct bz *)backend)->generations, transfer, err);
}

static bool on_status(void *backend, struct emu_status *status, struct emu_error *err)
{
    return on_transfer(backend, &(struct emu_transfer){.status = status}, err);
}

static bool on_is_current(void *backend, uint64_t generation)
{
    return generations_is_current(&((struct bz *)backend)->generations, generation);
}

static bool on_slots(void *backend, const struct emu_status *status, struct emu_slots *slots,
                     struct emu_error *err)
{
    (void)status;
    struct bz_info info;
    if (!bz_ask_info(backend, &info, err))
        return false;
    *slots = (struct emu_slots){.selected = info.slot, .verified = info.confirms_saves};
    return true;
}

static const struct backend_standing standing = {.replace = bz_replace_freezes};

static const struct backend_states states = {
    .describe = on_slots,
    .save = bz_save,
    .load = bz_load,
    .select = bz_select_slot,
    .occupied = bz_occupied_slots,
    .read = bz_read_slot,
};

static const struct backend_state_bytes state_bytes = {
    .format = "bizhawk",
    .save = bz_bytes_save,
    .load = bz_bytes_load,
    .check = bz_bytes_check,
    .check_save = bz_bytes_check_save,
};

const struct backend_type bz_backend = {
    .id = "bizhawk",
    .name = "BizHawk",
    .options = own_options,
    .verbose_variable = "MCP_BIZHAWK_DEBUG",
    .counts_frames = true,
    .open = on_open,
    .close = on_close,
    .diagnose = bz_check,
    .status = on_status,
    .transfer = on_transfer,
    .space_size = bz_space_size,
    .held = bz_held,
    .pause = bz_pause,
    .step = bz_step,
    .hold = bz_hold,
    .check_buttons = bz_check_buttons,
    .is_current = on_is_current,
    .map = bz_map,
    .standing = &standing,
    .reset = bz_reset,
    .screenshot = bz_screenshot,
    .message = bz_message,
    .states = &states,
    .state_bytes = &state_bytes,
};
