/* RetroArch behind the back-end interface. */
#include "backends/retroarch/backend.h"

#include "backends/retroarch/check.h"
#include "backends/retroarch/checked_transfer.h"
#include "backends/retroarch/controls/controls.h"
#include "backends/retroarch/controls/pad.h"
#include "backends/retroarch/controls/screen.h"
#include "backends/retroarch/controls/slot_controls.h"

#include <unistd.h>

static void *on_open(struct loop *loop, const struct emu_options *options,
                     const struct sockaddr_in *address, struct emu_error *err)
{
    int64_t timeout = options->timeout_ms * MILLISECONDS;
    struct link *link = link_new(loop, address, timeout, err);
    if (!link)
        return NULL;
    struct retroarch *ra = g_new(struct retroarch, 1);
    *ra = (struct retroarch){
        .loop = loop,
        .options = options,
        .address = *address,
        .link = link,
        .process.address = *address,
        .inotify = -1,
        .started = g_get_real_time(),
    };
    memory_init(&ra->memory, link, timeout);
    notes_init(&ra->notes, address);
    ra_write_gate_init(&ra->gate, loop, address);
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
    notes_clear(&ra->notes);
    memory_clear(&ra->memory);
    link_free(ra->link);
    g_free(ra);
}

static bool on_message(void *backend, const char *line, struct emu_error *err)
{
    struct retroarch *ra = backend;
    struct link_call calls[] = {
        {.command = {.verb = WIRE_MESSAGE, .text = line}},
        {.command.verb = WIRE_VERSION},
    };
    return link_once(ra->link, &(struct link_batch){.calls = calls, .count = 2}, err);
}

static bool on_space_size(void *backend, int space, uint64_t *size, struct emu_error *err)
{
    return memory_size(&((struct retroarch *)backend)->memory, space, size, err);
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

const struct backend_type retroarch_backend = {
    .id = "retroarch",
    .name = "RetroArch",
    .host_variable = "RETROARCH_HOST",
    .port_variable = "RETROARCH_PORT",
    .default_port = "55355",
    .open = on_open,
    .close = on_close,
    .status = ra_status,
    .version = ra_version,
    .setting = ra_setting,
    .setting_names = setting_names,
    .message = on_message,
    .diagnose = check_retroarch,
    .transfer = ra_checked_transfer,
    .space_size = on_space_size,
    .slots = ra_describe_slots,
    .held = ra_pad_held,
    .pause = ra_pause,
    .step = ra_step,
    .reset = ra_reset,
    .save = ra_save,
    .load = ra_load,
    .select_slot = ra_select_slot,
    .screenshot = ra_screen_capture,
    .hold = ra_pad_hold,
};
