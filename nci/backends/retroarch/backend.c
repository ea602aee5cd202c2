/* RetroArch behind the back-end interface. */
#include "backends/retroarch/backend.h"

#include "backends/common/network.h"
#include "backends/retroarch/check.h"
#include "backends/retroarch/controls/controls.h"
#include "backends/retroarch/controls/pad.h"
#include "backends/retroarch/controls/screen.h"
#include "backends/retroarch/controls/slot_controls.h"
#include "backends/retroarch/controls/state_bytes.h"
#include "backends/retroarch/controls/stepper.h"
#include "backends/retroarch/generation.h"
#include "backends/retroarch/map.h"
#include "backends/retroarch/states/slot_files.h"

#include <unistd.h>

static const struct backend_option own_options[] = {
    NETWORK_OPTIONS("RETROARCH", "55355"),
    {"config", "FILE", "RetroArch's retroarch.cfg (only read)", .variable = "RETROARCH_CONFIG"},
    {"no-status", .help = "Never ask RetroArch for its status"},
    {0},
};

static struct ra_options *options_new(const struct emu_options *given,
                                      const struct sockaddr_in *address)
{
    const char *config = emu_own_option(given, "config");
    struct ra_options *options = g_new(struct ra_options, 1);
    *options = (struct ra_options){
        .host = emu_own_option(given, "host"),
        .port = ntohs(address->sin_port),
        .config = config ? g_canonicalize_filename(config, NULL) : NULL,
        .no_status = emu_own_option(given, "no-status") != NULL,
    };
    return options;
}

static void *on_open(struct loop *loop, const struct emu_options *options,
                     struct backend_info *info, struct emu_error *err)
{
    struct sockaddr_in address;
    if (!network_open(options, &address, info, err))
        return NULL;
    int64_t timeout = options->timeout_ms * MILLISECONDS;
    struct ra_link *link = ra_link_new(loop, &address, timeout, err);
    if (!link)
        return NULL;
    struct retroarch *ra = g_new(struct retroarch, 1);
    *ra = (struct retroarch){
        .loop = loop,
        .options = options_new(options, &address),
        .address = address,
        .link = link,
        .process.address = address,
        .inotify = -1,
        .started = g_get_real_time(),
    };
    ra_memory_init(&ra->memory, link, timeout);
    ra_remembered_init(&ra->remembered, &address);
    ra_generation_init(ra);
    ra_write_gate_init(&ra->gate, loop, &address);
    return ra;
}

static void on_close(void *backend)
{
    struct retroarch *ra = backend;
    if (ra->inotify >= 0)
        close(ra->inotify);
    ra_write_gate_clear(&ra->gate);
    ra_process_clear(&ra->process);
    g_clear_pointer(&ra->settings, ra_settings_unref);
    g_free(ra->game);
    ra_remembered_clear(&ra->remembered);
    ra_memory_clear(&ra->memory);
    ra_link_free(ra->link);
    g_free(ra->options->config);
    g_free(ra->options);
    g_free(ra);
}

static bool on_message(void *backend, const char *line, struct emu_error *err)
{
    struct retroarch *ra = backend;
    struct ra_link_call calls[] = {
        {.command = {.verb = WIRE_MESSAGE, .text = line}},
        {.command.verb = WIRE_VERSION},
    };
    return ra_link_once(ra->link, &(struct ra_link_batch){.calls = calls, .count = 2}, err);
}

static const char *const setting_names[] = {
    "cache_directory",
    "log_dir",
    "netplay_nickname",
    "runtime_log_directory",
    "savefile_directory",
    "savestate_directory",
    "system_directory",
    "video_fullscreen",
    NULL,
};

static const struct backend_settings settings = {.names = setting_names, .get = ra_setting};

static const struct backend_states states = {
    .describe = ra_describe_slots,
    .save = ra_save,
    .load = ra_load,
    .select = ra_select_slot,
    .occupied = ra_slot_files_occupied,
    .read = ra_slot_files_read,
};

static const struct backend_state_bytes state_bytes = {
    .save = ra_bytes_save,
    .check_save = ra_bytes_check_save,
    .load = ra_bytes_load,
    .check = ra_bytes_check,
    .core = ra_bytes_core,
};

const struct backend_type ra_backend = {
    .id = "retroarch",
    .name = "RetroArch",
    .options = own_options,
    .open = on_open,
    .close = on_close,
    .diagnose = ra_check,
    .status = ra_generation_status,
    .transfer = ra_map_transfer,
    .space_size = ra_generation_space_size,
    .held = ra_pad_held,
    .pause = ra_pause,
    .step = ra_step,
    .hold = ra_pad_hold,
    .stepper = &ra_stepper,
    .check_buttons = ra_pad_check,
    .version = ra_version,
    .is_current = ra_generation_is_current,
    .map = ra_map,
    .extend_map = ra_extend_map,
    .reset = ra_reset,
    .screenshot = ra_screen_capture,
    .picture = ra_screen_picture,
    .check_picture = ra_screen_check,
    .message = on_message,
    .states = &states,
    .state_bytes = &state_bytes,
    .settings = &settings,
};
