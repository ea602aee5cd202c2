#include "backends/retroarch/check.h"

#include "backends/common/replaced.h"
#include "backends/retroarch/checked_transfer.h"
#include "backends/retroarch/input/buttons.h"
#include "backends/retroarch/setup/check_settings.h"
#include "backends/retroarch/states/places.h"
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
    g_autoptr(ra_settings) settings = ra_settings_now(ra);
    uint8_t byte = 0;
    uint64_t size = 0;
    struct emu_error err;
    struct emu_span span = {.space = EMU_SPACE_MEM, .length = 1, .data = &byte};
    if (!ra_checked_transfer(ra, &(struct emu_transfer){.spans = &span, .count = 1}, &err) ||
        !ra_memory_size(&ra->memory, EMU_SPACE_RAM, &size, &err)) {
        diagnosis_add(diagnosis, EMU_VERDICT_FAULT, "memory", "%s", err.text);
    } else if (span.stop == EMU_NO_GAME) {
        diagnosis_add(diagnosis, EMU_VERDICT_FAULT, "memory",
                      "none shows; load a game, or use a core that exposes its memory");
    } else if (!ra_writes_last(settings, &err)) {
        diagnosis_add(diagnosis, EMU_VERDICT_FAULT, "memory", "can only be read: %s", err.text);
    } else {
        diagnosis_add(diagnosis, EMU_VERDICT_OK, "memory", "%s; ram has %" PRIu64 " bytes",
                      span.stop == EMU_UNSUPPORTED ? "this core has no memory map, so mem is empty"
                                                   : "mem shows the core's memory map",
                      size);
    }
}

static void check_states(struct retroarch *ra, const struct emu_status *status,
                         struct emu_diagnosis *diagnosis)
{
    struct emu_error err;
    g_autoptr(ra_settings) settings = ra_settings_now(ra);
    g_autoptr(ra_places) places = ra_places_of_states(ra, status, &err);
    g_autofree char *replaced = ra_replaced_folder();
    if (settings->core.verdict == RA_INFO_UNLISTED) {
        g_autofree char *fault = ra_core_info_fault(&settings->core);
        diagnosis_add(diagnosis,
                      settings->core.surely_missing ? EMU_VERDICT_FAULT : EMU_VERDICT_WARNING,
                      "states", "none can be saved: %s", fault);
        return;
    }
    if (!places) {
        diagnosis_add(diagnosis, EMU_VERDICT_WARNING, "states",
                      "saves and loads are unverified, and can overwrite the wrong slot: %s",
                      err.text);
        return;
    }
    const char *folder = places->likeliest;
    if (access(folder, W_OK) != 0)
        diagnosis_add(diagnosis, EMU_VERDICT_FAULT, "states",
                      "%s is not writable; run emufs as RetroArch's user", folder);
    else if (!settings->path)
        diagnosis_add(diagnosis, EMU_VERDICT_WARNING, "states",
                      "%s is taken on trust, since a setting that cannot be read may put them "
                      "beside the game instead",
                      folder);
    else
        diagnosis_add(diagnosis, EMU_VERDICT_OK, "states", "%s; those that are replaced go to %s",
                      folder, replaced);
}

static void check_pictures(struct retroarch *ra, const struct emu_status *status,
                           struct emu_diagnosis *diagnosis)
{
    struct emu_error err;
    g_autoptr(ra_settings) settings = ra_settings_now(ra);
    g_autoptr(ra_places) places = ra_places_of_pictures(ra, status->game, false, &err);
    if (!places) {
        diagnosis_add(diagnosis, EMU_VERDICT_WARNING, "screenshots", "%s", err.text);
        return;
    }
    const char *folder = places->likeliest;
    if (access(folder, W_OK) != 0)
        diagnosis_add(diagnosis, EMU_VERDICT_WARNING, "screenshots", "%s is not writable", folder);
    else
        diagnosis_add(diagnosis, EMU_VERDICT_OK, "screenshots", "%s", folder);
    ra_check_picture_settings(settings, diagnosis);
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
    else if (ra_buttons_port(ra, 0, &port, &err) &&
             (net_find_udp_listener(port, &listener) || ra_buttons_fail_off(0, port, &err)))
        diagnosis_add(diagnosis, EMU_VERDICT_OK, "pad", "listening on port %d", port);
    else
        diagnosis_add(diagnosis, EMU_VERDICT_WARNING, "pad", "%s", err.text);
}

static bool has_info_files(const char *folder)
{
    g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
    for (const char *name; dir && (name = g_dir_read_name(dir));) {
        if (g_str_has_suffix(name, ".info"))
            return true;
    }
    return false;
}

/* Why RetroArch may have no info on the running core, to be freed; NULL if nothing suggests it. */
static char *doubt_about_info(struct retroarch *ra)
{
    g_autoptr(ra_settings) settings = ra_settings_now(ra);
    if (settings->core.stem)
        return ra_core_info_fault(&settings->core);
    if (net_is_loopback(&ra->address) && ra_config_text(&settings->config, "libretro_info_path") &&
        !has_info_files(settings->core.info_folder))
        return g_strdup_printf("%s has no .info file: install the core's",
                               settings->core.info_folder);
    return NULL;
}

/* Fills in more of `status`, where that is safe. */
static void check_game(struct retroarch *ra, struct emu_status *status,
                       struct emu_diagnosis *diagnosis)
{
    struct emu_error err;
    g_autofree char *doubt = ra->options->no_status ? NULL : doubt_about_info(ra);
    if (doubt)
        diagnosis_add(diagnosis, EMU_VERDICT_WARNING, "game",
                      "not asked for, since that crashes RetroArch 1.15 and later without core "
                      "info (--no-status avoids it); %s",
                      doubt);
    else if (!ra_status(ra, status, &err))
        diagnosis_add(
            diagnosis, EMU_VERDICT_FAULT, "game",
            "asking for it failed; if RetroArch has just crashed, install the core's .info "
            "file or use --no-status (%s)",
            err.text);
    else if (!emu_require_game(status, &err))
        diagnosis_add(diagnosis, ra->options->no_status ? EMU_VERDICT_WARNING : EMU_VERDICT_FAULT,
                      "game", "%s", err.text);
    else
        diagnosis_add(diagnosis, EMU_VERDICT_OK, "game", "%s (%s), %s", status->game,
                      status->system, emu_state_name(status->state));
}

static void check_config(struct retroarch *ra, struct emu_diagnosis *diagnosis)
{
    g_autoptr(ra_settings) settings = ra_settings_now(ra);
    ra_check_settings(settings, &ra->process, diagnosis);
}

void ra_check(void *backend, struct emu_diagnosis *diagnosis)
{
    struct retroarch *ra = backend;
    struct emu_status status;
    struct emu_error err;
    if (!ra_version(ra, &status, &err)) {
        check_config(ra, diagnosis);
        diagnosis_add(diagnosis, EMU_VERDICT_FAULT, "emulator", "%s", err.text);
        return;
    }
    diagnosis_add(diagnosis, EMU_VERDICT_OK, "emulator", "RetroArch %s at %s:%d", status.version,
                  ra->options->host, ra->options->port);
    /* The game's name tells which overrides apply. */
    check_game(ra, &status, diagnosis);
    diagnosis->game_is_safe = ra->options->no_status || status.game[0];
    check_config(ra, diagnosis);
    check_exposure(ra, diagnosis);
    check_memory(ra, diagnosis);
    check_states(ra, &status, diagnosis);
    check_pictures(ra, &status, diagnosis);
    check_pad(ra, diagnosis);
}
