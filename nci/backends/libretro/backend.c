/* The built-in emulator, a libretro core in a process of ours, behind the back-end interface. */
#include "backends/libretro/backend.h"

#include "backends/libretro/check.h"
#include "backends/libretro/controls.h"
#include "backends/libretro/cores.h"
#include "backends/libretro/games.h"
#include "backends/libretro/judge.h"
#include "backends/libretro/memory.h"
#include "backends/libretro/share.h"
#include "backends/libretro/slots.h"
#include "backends/libretro/standing.h"
#include "backends/libretro/states.h"
#include "backends/libretro/video.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define MIB ((size_t)1024 * 1024)

static const struct backend_option own_options[] = {
    {"game", "FILE", "Run this ROM or zip in the built-in emulator", .selects = true},
    {"core", "NAME|FILE", "Its libretro core (default: by extension)", .selects = true},
    {"core-option", "KEY=VALUE", "Set an option of that core; may be repeated", .repeats = true,
     .selects = true},
    {"bios", "DIR", "Its BIOS files (default: RetroArch's)", .selects = true},
    {"sram", "FILE", "Keep the game's battery save in this file", .selects = true},
    {"share", "NAME", "Work on one game with all who give this name", .selects = true},
    {0},
};

/* The player serves each transfer whole between two frames, so these only bound its buffers. */
static const struct emu_limits limits = {
    .frames = LR_FRAME_LIMIT,
    .transfer = 2 * MIB,
    .capture = MIB,
    .frame_read = MIB,
    .frame_write = MIB,
    .between_frames = 3 * MILLISECONDS,
};

static void on_event(void *lr, struct lr_message *message)
{
    if (message->header.kind == LR_SAMPLE)
        lr_standing_take_sample(lr, &message->body);
    else if (message->header.kind == LR_FILM_FRAME)
        lr_films_take_frame(lr, &message->body);
    else if (message->header.kind == LR_JUDGED)
        lr_judge_take_event(lr, &message->body);
}

static void on_attached(struct lr_line *player)
{
    lr_films_resume(player->link.data, player);
}

static void on_ended(struct lr_line *player)
{
    lr_standing_end(player->link.data, player->generation);
    lr_films_wake(player->link.data);
}

static const struct lr_hooks hooks = {on_event, on_attached, on_ended};

static bool check_options(const struct emu_options *options, struct emu_error *err)
{
#ifdef BUILTIN_CURE
    return emu_fail(err, EMU_UNSUPPORTED,
                    "this emufs was built without its emulator; " BUILTIN_CURE ", and build again");
#endif
    for (const struct backend_option *own = own_options; own->name; own++) {
        const char *given = emu_own_option(options, own->name);
        if (given && !*given)
            return emu_fail(err, EMU_INVALID, "--%s needs its %s", own->name, own->argument);
    }
    const char *share = emu_own_option(options, "share");
    if (share && !value_check_name(share, err))
        return false;
    if (emu_own_option(options, "sram") && !emu_own_option(options, "game"))
        return emu_fail(err, EMU_INVALID, "--sram belongs to one ROM, so it needs --game");
    return true;
}

/* Paths become absolute now, since a daemon leaves its working folder. */
static char *setting_of(const struct emu_options *options, enum lr_setting setting)
{
    const char *given = emu_own_option(options, lr_setting_option(setting));
    if (!given)
        return NULL;
    bool is_path =
        setting == LR_SETTING_CORE ? lr_core_is_file(given) : setting != LR_SETTING_CORE_OPTIONS;
    if (!is_path || g_path_is_absolute(given))
        return g_strdup(given);
    /* Not made canonical: ".." after a symbolic link would then lead elsewhere. */
    g_autofree char *here = g_get_current_dir();
    return g_build_filename(here, g_str_has_prefix(given, "./") ? given + 2 : given, NULL);
}

static bool identify(const char *share, struct backend_info *info, struct emu_error *err)
{
    if (!share)
        return true;
    struct lr_share place;
    if (!lr_share_open(&place, share, err))
        return false;
    close(place.folder);
    g_strlcpy(info->identity, place.socket, sizeof info->identity);
    return true;
}

static void *on_open(struct loop *loop, const struct emu_options *options,
                     struct backend_info *info, struct emu_error *err)
{
    if (!check_options(options, err) || !identify(emu_own_option(options, "share"), info, err))
        return NULL;
    info->limits = limits;
    struct lr *lr = g_new(struct lr, 1);
    *lr =
        (struct lr){.loop = loop, .options = options, .hooks = &hooks, .generation = 1, .speed = 1};
    for (int setting = 0; setting < LR_SETTINGS; setting++)
        lr->settings[setting] = setting_of(options, (enum lr_setting)setting);
    return lr;
}

static void on_close(void *backend)
{
    struct lr *lr = backend;
    struct emu_error err;
    lr_standing_drop(lr);
    if (!lr_leave(lr, &err))
        fprintf(stderr, "emufs: %s\n", err.text);
    for (int setting = 0; setting < LR_SETTINGS; setting++)
        g_free(lr->settings[setting]);
    g_free(lr->path);
    g_free(lr->load_warning);
    g_free(lr);
}

static void on_diagnose(void *backend, struct emu_diagnosis *diagnosis)
{
    const struct lr *lr = backend;
    lr_check(lr->loop, lr->options, diagnosis);
}

const struct backend_type lr_backend = {
    .id = "libretro",
    .name = "libretro",
    .options = own_options,
    .open = on_open,
    .close = on_close,
    .diagnose = on_diagnose,
    .status = lr_status,
    .transfer = lr_transfer,
    .space_size = lr_space_size,
    .held = lr_held,
    .pause = lr_pause,
    .step = lr_step,
    .hold = lr_hold,
    .is_current = lr_is_current,
    .map = lr_map,
    .standing = &lr_standing,
    .run = lr_run,
    .judge = lr_judge,
    .changes = lr_changes,
    .map_revision = lr_map_revision,
    .extend_map = lr_extend_map,
    .reset = lr_reset,
    .screenshot = lr_screenshot,
    .picture = lr_take_picture,
    .states = &lr_slots,
    .state_bytes = &lr_state_bytes,
    .games = &lr_games,
    .video = &lr_video,
    .settings = &lr_core_options,
};
