#include "backends/retroarch/checked_transfer.h"

struct use {
    bool mem, ram, writes;
};

static struct use use_of(const struct emu_transfer *transfer)
{
    struct use use = {0};
    for (size_t i = 0; i < transfer->count; i++) {
        use.mem |= transfer->spans[i].space == EMU_SPACE_MEM;
        use.ram |= transfer->spans[i].space == EMU_SPACE_RAM;
        use.writes |= transfer->spans[i].write;
    }
    return use;
}

/* The process shows the second core for as long as it has the map, even with run-ahead off again.
 */
static bool has_second_core(const struct retroarch *ra, const struct ra_settings *settings)
{
    if (ra->process.pid)
        return ra->process.second_core;
    return ra_settings_run_ahead(settings) &&
           ra_settings_on(settings, "run_ahead_secondary_instance", true);
}

/* Run-ahead's second core announces its memory map last, so `mem` is that core's. With a login,
 * `ram` is built from the map too. */
static bool reaches_game(struct retroarch *ra, const struct ra_settings *settings, struct use use,
                         struct emu_error *err)
{
    bool logged_in = ra_settings_on(settings, "cheevos_enable", false);
    if (!has_second_core(ra, settings) || !(use.mem || (use.ram && logged_in)))
        return true;
    uint8_t byte = 0;
    struct emu_span span = {.space = EMU_SPACE_MEM, .length = 1, .data = &byte};
    if (!ra_transfer(ra, &(struct emu_transfer){.spans = &span, .count = 1}, err))
        return false;
    if (span.stop == EMU_UNSUPPORTED)
        return true;
    return emu_fail(err, EMU_UNSUPPORTED,
                    "run-ahead has given the memory map to a throw-away copy of the game; turn off "
                    "run_ahead_enabled (Settings > Latency) and load the game again%s",
                    logged_in ? "" : ". The file ram still shows the real game");
}

bool ra_writes_last(const struct ra_settings *settings, struct emu_error *err)
{
    if (ra_settings_run_ahead(settings) ||
        !ra_settings_on(settings, "preemptive_frames_enable", false))
        return true;
    return emu_fail(err, EMU_UNSUPPORTED,
                    "run-ahead's preemptive frames undo a write at the next button press; quit "
                    "RetroArch and set preemptive_frames_enable = \"false\"");
}

bool ra_checked_transfer(void *backend, struct emu_transfer *transfer, struct emu_error *err)
{
    struct retroarch *ra = backend;
    struct use use = use_of(transfer);
    if (!use.writes) {
        if (!ra_transfer(ra, transfer, err))
            return false;
        g_autoptr(ra_settings) settings = ra_settings_now(ra);
        return reaches_game(ra, settings, use, err);
    }

    if (!ra_write_gate_enter(&ra->gate, err))
        return false;
    g_autoptr(ra_settings) settings = ra_settings_now(ra);
    bool ok = ra_writes_last(settings, err) && reaches_game(ra, settings, use, err) &&
              ra_transfer(ra, transfer, err);
    ra_write_gate_leave(&ra->gate);
    return ok;
}
