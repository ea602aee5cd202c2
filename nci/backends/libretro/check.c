#include "backends/libretro/check.h"

#include "backends/libretro/battery.h"
#include "backends/libretro/cores.h"
#include "backends/libretro/launch.h"
#include "backends/libretro/protocol.h"
#include "emulator/control.h"
#include "emulator/diagnosis.h"
#include "emulator/games.h"
#include "emulator/open.h"
#include "emulator/states.h"

#define TRIAL_FRAMES 10

static void check_cores(const char *wanted, struct emu_diagnosis *diagnosis)
{
    g_autoptr(GPtrArray) cores = lr_cores_installed();
    g_autofree char *names = lr_cores_names(cores);
    if (cores->len > 0)
        diagnosis_add(diagnosis, EMU_VERDICT_OK, "cores", "%s", names);
    else if (!wanted)
        diagnosis_add(diagnosis, EMU_VERDICT_FAULT, "cores",
                      "none is installed; install one, such as the package libretro-gambatte");
    if (!wanted)
        return;

    struct emu_error err;
    g_autoptr(lr_core) core = lr_core_named(wanted, &err);
    if (!core)
        diagnosis_add(diagnosis, EMU_VERDICT_FAULT, "core", "%s", err.text);
    else
        diagnosis_add(diagnosis, EMU_VERDICT_OK, "core", "%s", core->path);
}

static void check_bios(const char *given, struct emu_diagnosis *diagnosis)
{
    struct emu_error err;
    g_autofree char *folder = lr_bios_folder(given, &err);
    if (!folder)
        diagnosis_add(diagnosis, EMU_VERDICT_FAULT, "bios", "%s", err.text);
    else
        diagnosis_add(diagnosis, EMU_VERDICT_OK, "bios", "looked for in %s", folder);
}

static void check_battery(const char *path, const char *game, struct emu_diagnosis *diagnosis)
{
    if (!path) {
        diagnosis_add(diagnosis, EMU_VERDICT_OK, "battery save", "not kept; --sram FILE keeps it");
        return;
    }
    struct emu_error err;
    struct lr_battery *battery = lr_battery_open(path, game, &err);
    if (battery && lr_battery_load(battery, NULL, 0, &err))
        diagnosis_add(diagnosis, EMU_VERDICT_OK, "battery save", "%s can be written", path);
    else
        diagnosis_add(diagnosis, err.code == EMU_BUSY ? EMU_VERDICT_WARNING : EMU_VERDICT_FAULT,
                      "battery save", "%s", err.text);
    lr_battery_close(battery);
}

static void check_memory(struct emu *emu, struct emu_diagnosis *diagnosis)
{
    uint64_t ram = 0;
    struct memory_map *map = map_new();
    emu_space_size(emu, EMU_SPACE_RAM, &ram, NULL);
    emu_map(emu, map, NULL);
    if (ram > 0 || map->has_bus || map->regions->len > 0)
        diagnosis_add(diagnosis, EMU_VERDICT_OK, "memory",
                      "ram has %" G_GUINT64_FORMAT " bytes; %s", ram,
                      map->has_bus ? "mem shows the bus" : "mem is empty: the core has no map");
    else
        diagnosis_add(diagnosis, EMU_VERDICT_FAULT, "memory",
                      "this core shows none of its memory; use another core");
    map_unref(map);
}

static void check_save_ram(struct emu *emu, struct emu_diagnosis *diagnosis)
{
    uint64_t size = 0;
    if (emu_space_size(emu, LR_SPACE_SAVE, &size, NULL) && size == 0)
        diagnosis_add(diagnosis, EMU_VERDICT_WARNING, "battery save",
                      "the core shows no save RAM for this game, so --sram keeps nothing");
}

static void check_states(struct emu *emu, struct emu_diagnosis *diagnosis)
{
    struct emu_error err;
    g_autoptr(GBytes) state = NULL;
    if (emu_save_bytes(emu, &state, &err) && emu_load_bytes(emu, state, NULL, &err))
        diagnosis_add(diagnosis, EMU_VERDICT_OK, "states", "one of %zu bytes was saved and loaded",
                      g_bytes_get_size(state));
    else
        diagnosis_add(diagnosis, EMU_VERDICT_WARNING, "states", "%s", err.text);
}

static void check_game(struct loop *loop, const struct emu_options *options,
                       struct emu_diagnosis *diagnosis)
{
    struct emu_options trial = *options;
    trial.read_only = false;
    trial.own = g_environ_unsetenv(g_environ_unsetenv(g_strdupv(options->own), "sram"), "share");

    struct emu_error err;
    struct emu_status status;
    struct emu *emu = emu_open(loop, &trial, &err);
    if (emu && emu_start(emu, &(bool){false}, &err) && emu_step(emu, TRIAL_FRAMES, &err) &&
        emu_status(emu, &status, &err)) {
        diagnosis_add(diagnosis, EMU_VERDICT_OK, "game", "%s (%s) runs in %s", status.game,
                      status.system, status.core);
        check_memory(emu, diagnosis);
        if (diagnosis->inspect)
            diagnosis->inspect(emu, diagnosis);
        check_states(emu, diagnosis);
        if (emu_own_option(options, "sram"))
            check_save_ram(emu, diagnosis);
    } else {
        diagnosis_add(diagnosis, EMU_VERDICT_FAULT, "game", "%s", err.text);
    }
    if (emu)
        emu_close(emu);
    g_strfreev(trial.own);
}

void lr_check(struct loop *loop, const struct emu_options *options, struct emu_diagnosis *diagnosis)
{
    struct emu_error err;
    g_autofree char *program = lr_host_program(&err);
    if (!program) {
        diagnosis_add(diagnosis, EMU_VERDICT_FAULT, "emulator", "%s", err.text);
        return;
    }
    diagnosis_add(diagnosis, EMU_VERDICT_OK, "emulator", "built in, as %s", program);

    const char *game = emu_own_option(options, "game");
    check_cores(emu_own_option(options, "core"), diagnosis);
    check_bios(emu_own_option(options, "bios"), diagnosis);
    check_battery(emu_own_option(options, "sram"), game, diagnosis);
    diagnosis_add(diagnosis, EMU_VERDICT_OK, "pad", "%d players, with nothing to set up",
                  EMU_PLAYERS);
    if (game)
        check_game(loop, options, diagnosis);
    else
        diagnosis_add(diagnosis, EMU_VERDICT_OK, "game", "none is named; --game FILE tries one");
}
