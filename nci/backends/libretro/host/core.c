#include "backends/libretro/host/core.h"

#include "backends/libretro/cores.h"
#include "backends/libretro/host/clock.h"
#include "backends/libretro/host/core_options.h"
#include "backends/libretro/host/frontend.h"
#include "backends/libretro/rom.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define BUTTON(name) (1U << RETRO_DEVICE_ID_JOYPAD_##name)
#define USUAL_RATE 60.0
#define IDLE_CALL_LIMIT 8

struct core core;

static const struct core_quirks known_quirks[] = {
    {"Gambatte", BUTTON(X) | BUTTON(Y), .idles = true, .loading_differs = true},
    {"mGBA", BUTTON(X) | BUTTON(Y) | BUTTON(L2) | BUTTON(R2), .loading_differs = true},
    {"Nestopia", .turbo_buttons = BUTTON(X) | BUTTON(Y)},
};

/* clang-format off */
#define FUNCTION(name) {"retro_" #name, &core.name}
static const struct {
    const char *symbol;
    void *slot;
} functions[] = {
    FUNCTION(set_environment), FUNCTION(set_video_refresh),  FUNCTION(set_audio_sample),
    FUNCTION(set_input_poll),  FUNCTION(set_input_state),    FUNCTION(set_audio_sample_batch),
    FUNCTION(api_version),     FUNCTION(init),               FUNCTION(set_controller_port_device),
    FUNCTION(get_system_info), FUNCTION(get_system_av_info), FUNCTION(load_game),
    FUNCTION(run),             FUNCTION(reset),              FUNCTION(serialize_size),
    FUNCTION(serialize),       FUNCTION(unserialize),        FUNCTION(get_memory_data),
    FUNCTION(get_memory_size),
};
/* clang-format on */

static bool open_library(const char *path, struct emu_error *err)
{
    void *library = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
    if (!library)
        return emu_fail(err, EMU_INVALID, "cannot open the core: %s", dlerror());
    for (size_t i = 0; i < G_N_ELEMENTS(functions); i++) {
        void *function = dlsym(library, functions[i].symbol);
        if (!function)
            return emu_fail(err, EMU_INVALID, "%s is no libretro core: it lacks %s", path,
                            functions[i].symbol);
        memcpy(functions[i].slot, (const void *)&function, sizeof function);
    }
    if (core.api_version() != RETRO_API_VERSION)
        return emu_fail(err, EMU_UNSUPPORTED, "%s is for version %u of libretro, not %d", path,
                        core.api_version(), RETRO_API_VERSION);
    return true;
}

static void start_library(void)
{
    core.set_environment(frontend_environment);
    core.get_system_info(&core.info);
    if (!core.info.library_name)
        core.info.library_name = "";
    if (!core.info.library_version)
        core.info.library_version = "";
    for (size_t i = 0; i < G_N_ELEMENTS(known_quirks); i++) {
        if (g_ascii_strcasecmp(known_quirks[i].name, core.info.library_name) == 0)
            core.quirks = known_quirks[i];
    }
    core.init();
    core.set_video_refresh(frontend_video);
    core.set_audio_sample(frontend_audio_sample);
    core.set_audio_sample_batch(frontend_audio_batch);
    core.set_input_poll(frontend_input_poll);
    core.set_input_state(frontend_input_state);
}

static bool explain_refusal(const struct lr_core *chosen, struct emu_error *err)
{
    const char *flaw = lr_rom_flaw(core.rom);
    if (flaw)
        return emu_fail(err, EMU_INVALID, "the core %s refuses %s; %s", chosen->name,
                        core.rom->path, flaw);
    return lr_core_refused(chosen, core.rom->path, frontend.bios_folder, frontend.asked_for_gpu,
                           *frontend.complaint ? frontend.complaint : NULL, err);
}

static bool load_game(const struct lr_core *chosen, const char *scratch, struct emu_error *err)
{
    /* The core may go on using the path and the bytes. */
    static struct retro_game_info game;
    game.path = lr_rom_core_path(core.rom, core.info.need_fullpath, scratch, err);
    if (!game.path)
        return false;
    if (core.info.need_fullpath)
        g_clear_pointer(&core.rom->bytes, g_bytes_unref);
    else
        game.data = lr_rom_core_data(core.rom, &game.size);
    if (!core.load_game(&game))
        return explain_refusal(chosen, err);
    core.get_system_av_info(&frontend.av);
    /* Nestopia reads no pad until it is told that one is plugged in. */
    for (unsigned port = 0; port < frontend.ports; port++)
        core.set_controller_port_device(port, RETRO_DEVICE_JOYPAD);
    return true;
}

/* A link to the file is not followed, since a build may end by pointing it at a new one. */
static char *file_id(const char *path)
{
    g_autofree char *file = lr_rom_file(path, NULL);
    g_autofree char *folder = g_path_get_dirname(file);
    g_autofree char *real = realpath(folder, NULL);
    const char *name = path + (strrchr(file, '/') - file);
    g_autofree char *whole = g_build_filename(real ? real : folder, name, NULL);
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, whole, -1);
}

static void describe(const struct lr_core *chosen, struct lr_description *description)
{
    struct emu_status *status = &description->status;
    memset(description, 0, sizeof *description);
    g_strlcpy(description->core_name, chosen->name, sizeof description->core_name);
    g_autofree char *id = file_id(core.rom->path);
    g_strlcpy(description->file_id, id, sizeof description->file_id);
    g_snprintf(status->core, sizeof status->core, "%s %s", core.info.library_name,
               core.info.library_version);
    g_strstrip(status->core);
    g_strlcpy(status->system, chosen->system ? chosen->system : core.info.library_name,
              sizeof status->system);
    g_strlcpy(status->game, core.rom->name, sizeof status->game);
    g_snprintf(status->crc32, sizeof status->crc32, "%" PRIx32, core.rom->crc32);
    description->file_size = core.rom->size;
}

/* Reads the ROM, whose extension may have to tell the core. */
static struct lr_core *choose_core(const char *wanted, const char *path, struct emu_error *err)
{
    g_autoptr(lr_core) named = *wanted ? lr_core_named(wanted, err) : NULL;
    if (*wanted && !named)
        return NULL;
    core.rom = lr_rom_read(path, named ? named->extensions : NULL, err);
    if (!core.rom)
        return NULL;
    return named ? g_steal_pointer(&named) : lr_core_for(core.rom->extension, core.rom->path, err);
}

bool core_power_on(const char *const settings[LR_SETTINGS], const char *path, const char *scratch,
                   struct lr_description *description, struct emu_error *err)
{
    if (!core_options_give(settings[LR_SETTING_CORE_OPTIONS], err))
        return false;
    g_autoptr(lr_core) chosen = choose_core(settings[LR_SETTING_CORE], path, err);
    if (!chosen)
        return false;
    const char *bios = settings[LR_SETTING_BIOS];
    frontend.bios_folder = lr_bios_folder(*bios ? bios : NULL, err);
    frontend.save_folder = g_strdup(scratch);
    core_set_frame(0);
    if (!frontend.bios_folder ||
        !lr_core_has_bios(chosen, core.rom->extension, frontend.bios_folder, err) ||
        !open_library(chosen->path, err))
        return false;
    start_library();
    if (!load_game(chosen, scratch, err))
        return false;

    /* A game of another console, loaded later, is not what the options were given for. */
    const char *first = settings[LR_SETTING_GAME];
    if ((!*first || g_str_equal(first, path)) && !core_options_check(chosen->name, err))
        return false;
    describe(chosen, description);
    return true;
}

double core_rate(void)
{
    return frontend.av.timing.fps >= 1 ? frontend.av.timing.fps : USUAL_RATE;
}

void core_set_frame(uint64_t frame)
{
    core.frame = frame;
    clock_set((double)frame / core_rate());
}

void core_run_frame(const uint16_t pads[EMU_PLAYERS])
{
    for (unsigned player = 0; player < EMU_PLAYERS; player++)
        frontend.pads[player] = pads[player] & ~core.quirks.turbo_buttons;
    frontend.drew = frontend.sounded = false;
    for (unsigned calls = 0; calls < IDLE_CALL_LIMIT; calls++) {
        core.run();
        if (!core.quirks.idles || frontend.drew || frontend.sounded)
            break;
    }
    core_set_frame(core.frame + 1);
}
