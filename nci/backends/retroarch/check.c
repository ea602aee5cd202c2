#include "backends/retroarch/check.h"

#include "backends/retroarch/controls/pad.h"
#include "backends/retroarch/controls/screen.h"
#include "backends/retroarch/setup/config.h"
#include "backends/retroarch/states/slots.h"
#include "emulator/diagnosis.h"
#include "emulator/status.h"

#include <inttypes.h>
#include <unistd.h>

static void check_exposure(struct retroarch *ra, struct emu_diagnosis *diagnosis)
{
    diagnosis_add(
        diagnosis, EMU_VERDICT_WARNING, "network",
        "RetroArch opens UDP port %d to the whole network, with no authentication: anyone "
        "who can reach it can read and change the game; block it, and the pad's ports, in "
        "your firewall",
        ra->options->port);
}

static void check_memory(struct retroarch *ra, struct emu_diagnosis *diagnosis)
{
    uint8_t byte = 0;
    uint64_t size = 0;
    struct emu_error err;
    struct emu_span span = {.space = EMU_SPACE_MEM, .length = 1, .data = &byte};
    if (!ra_transfer(ra, &(struct emu_transfer){.spans = &span, .count = 1}, &err) ||
        !memory_size(&ra->memory, EMU_SPACE_RAM, &size, &err)) {
        diagnosis_add(diagnosis, EMU_VERDICT_FAULT, "memory", "%s", err.text);
    } else if (span.stop == EMU_NO_GAME) {
        diagnosis_add(diagnosis, EMU_VERDICT_FAULT, "memory",
                      "none shows; load a game, or use a core that exposes its memory");
    } else {
        diagnosis_add(diagnosis, EMU_VERDICT_OK, "memory", "%s; ram has %" PRIu64 " bytes",
                      span.stop == EMU_UNSUPPORTED ? "this core has no memory map, so mem is empty"
                                                   : "mem shows the core's memory map",
                      size);
    }
}

static void check_config(struct retroarch *ra, struct emu_diagnosis *diagnosis)
{
    struct emu_error err;
    g_autoptr(ra_config) config = config_load(ra->options, &ra->address, &err);
    if (!config)
        diagnosis_add(diagnosis, EMU_VERDICT_FAULT, "config", "%s; correct --config", err.text);
    else if (!config->path)
        diagnosis_add(diagnosis, EMU_VERDICT_WARNING, "config",
                      "no retroarch.cfg was found for this port; name it with --config");
    else if (config_switch(config, "pause_nonactive", true))
        diagnosis_add(diagnosis, EMU_VERDICT_WARNING, "config",
                      "the game stops whenever its window is in the background; set "
                      "pause_nonactive = \"false\" in %s",
                      config->path);
    else
        diagnosis_add(diagnosis, EMU_VERDICT_OK, "config", "%s", config->path);
}

static void check_folders(struct retroarch *ra, struct emu_diagnosis *diagnosis)
{
    struct emu_error err;
    g_autofree char *states = NULL;
    if (!slots_folder(ra, &states, &err))
        diagnosis_add(diagnosis, EMU_VERDICT_WARNING, "states", "%s", err.text);
    else if (!states)
        diagnosis_add(
            diagnosis, EMU_VERDICT_WARNING, "states",
            "their folder cannot be seen, so saves and loads are unverified; run emufs on "
            "RetroArch's machine, with savestate_directory set and "
            "savestates_in_content_dir = \"false\"");
    else if (access(states, W_OK) != 0)
        diagnosis_add(diagnosis, EMU_VERDICT_FAULT, "states",
                      "%s is not writable; run emufs as RetroArch's user", states);
    else
        diagnosis_add(diagnosis, EMU_VERDICT_OK, "states", "%s", states);

    g_autofree char *pictures = screen_folder(ra, &err);
    diagnosis_add(diagnosis, pictures ? EMU_VERDICT_OK : EMU_VERDICT_WARNING, "screenshots", "%s",
                  pictures ? pictures : err.text);
}

/* Anything sent to the pad would press or release a button, so only the socket table is asked. */
static void check_pad(struct retroarch *ra, struct emu_diagnosis *diagnosis)
{
    struct emu_error err;
    struct net_listener listener;
    int port = 0;
    if (!net_is_loopback(&ra->address))
        diagnosis_add(diagnosis, EMU_VERDICT_WARNING, "pad",
                      "cannot be checked from another machine; run --check on RetroArch's");
    else if (pad_port(ra, 0, &port, &err) &&
             (net_find_udp_listener(port, &listener) || pad_is_off(0, port, &err)))
        diagnosis_add(diagnosis, EMU_VERDICT_OK, "pad", "listening on port %d", port);
    else
        diagnosis_add(diagnosis, EMU_VERDICT_WARNING, "pad", "%s", err.text);
}

static bool has_file_ending(const char *folder, const char *ending)
{
    g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
    for (const char *name; dir && (name = g_dir_read_name(dir));) {
        if (g_str_has_suffix(name, ending))
            return true;
    }
    return false;
}

/* False where it is plain that the running core has no .info file. */
static bool status_looks_safe(struct retroarch *ra, struct emu_diagnosis *diagnosis)
{
    g_autoptr(ra_config) config = config_load(ra->options, &ra->address, NULL);
    g_autofree char *folder = config ? config_folder(config, "libretro_info_path") : NULL;
    if (!folder || !net_is_loopback(&ra->address))
        return true;
    g_autofree char *core = process_find_core(&ra->process, &ra->address);
    g_autofree char *info = g_strconcat(core ? core : "", ".info", NULL);
    if (has_file_ending(folder, info))
        return true;
    diagnosis_add(diagnosis, EMU_VERDICT_WARNING, "game",
                  "not asked for, since %s has no %s file and RetroArch 1.20 and later crash on a "
                  "status request without the core's; install it, or use --no-status",
                  folder, info);
    return false;
}

static void check_game(struct retroarch *ra, struct emu_diagnosis *diagnosis)
{
    struct emu_status status;
    struct emu_error err;
    if (!ra->options->no_status && !status_looks_safe(ra, diagnosis))
        return;
    if (!ra_status(ra, &status, &err))
        diagnosis_add(
            diagnosis, EMU_VERDICT_FAULT, "game",
            "asking for it failed; if RetroArch has just crashed, install the core's .info "
            "file or use --no-status (%s)",
            err.text);
    else if (!emu_require_game(&status, &err))
        diagnosis_add(diagnosis, ra->options->no_status ? EMU_VERDICT_WARNING : EMU_VERDICT_FAULT,
                      "game", "%s", err.text);
    else
        diagnosis_add(diagnosis, EMU_VERDICT_OK, "game", "%s (%s), %s", status.game, status.system,
                      emu_state_name(status.state));
}

void check_retroarch(void *backend, struct emu_diagnosis *diagnosis)
{
    struct retroarch *ra = backend;
    struct emu_status status;
    struct emu_error err;
    check_config(ra, diagnosis);
    if (!ra_version(ra, &status, &err)) {
        diagnosis_add(diagnosis, EMU_VERDICT_FAULT, "emulator", "%s", err.text);
        return;
    }
    diagnosis_add(diagnosis, EMU_VERDICT_OK, "emulator", "RetroArch %s at %s:%d", status.version,
                  ra->options->host, ra->options->port);
    check_exposure(ra, diagnosis);
    check_memory(ra, diagnosis);
    check_folders(ra, diagnosis);
    check_pad(ra, diagnosis);
    check_game(ra, diagnosis);
}
