/* BizHawk, through bridge.lua, behind the back-end interface. */
#include "backends/bizhawk/backend.h"

#include "backends/bizhawk/check.h"
#include "backends/bizhawk/controls.h"
#include "backends/bizhawk/memory.h"

static void *on_open(struct loop *loop, const struct emu_options *options,
                     const struct sockaddr_in *address, struct emu_error *err)
{
    (void)err;
    struct bz *bz = g_new(struct bz, 1);
    *bz = (struct bz){
        .loop = loop,
        .options = options,
        .link = bz_link_new(loop, address, options->timeout_ms * MILLISECONDS),
        .domain_names = g_ptr_array_new_with_free_func(g_free),
    };
    return bz;
}

static void on_close(void *backend)
{
    struct bz *bz = backend;
    bz_link_free(bz->link);
    g_ptr_array_unref(bz->domain_names);
    g_free(bz);
}

static bool on_status(void *backend, struct emu_status *status, struct emu_error *err)
{
    struct bz_info info;
    if (!bz_ask_info(backend, &info, err))
        return false;
    bz_status_of(&info, status);
    return true;
}

static bool on_details(void *backend, struct emu_details *details, struct emu_error *err)
{
    struct bz_info info;
    if (!bz_ask_info(backend, &info, err))
        return false;
    *details = (struct emu_details){.frame = info.frame};
    if (info.loaded) {
        g_strlcpy(details->game, info.name, sizeof details->game);
        g_strlcpy(details->hash, info.hash, sizeof details->hash);
    }
    return true;
}

static bool on_setting(void *backend, const char *name, char **value, struct emu_error *err)
{
    (void)backend;
    *value = NULL;
    return emu_fail(err, EMU_NOT_FOUND, "there is no setting \"%s\": BizHawk shows none", name);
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

static const char *const setting_names[] = {NULL};

const struct backend_type bz_backend = {
    .id = "bizhawk",
    .name = "BizHawk",
    .host_variable = "BIZHAWK_HOST",
    .port_variable = "BIZHAWK_PORT",
    .default_port = "8766",
    .verbose_variable = "MCP_BIZHAWK_DEBUG",
    .open = on_open,
    .close = on_close,
    .status = on_status,
    .setting = on_setting,
    .setting_names = setting_names,
    .message = bz_message,
    .diagnose = bz_check,
    .transfer = bz_transfer,
    .space_size = bz_space_size,
    .details = on_details,
    .errand = bz_errand,
    .domains = bz_domains,
    .pin = bz_pin,
    .forget_pins = bz_forget_pins,
    .slots = on_slots,
    .held = bz_held,
    .pause = bz_pause,
    .step = bz_step,
    .reset = bz_reset,
    .save = bz_save,
    .load = bz_load,
    .select_slot = bz_select_slot,
    .screenshot = bz_screenshot,
    .hold = bz_hold,
};
