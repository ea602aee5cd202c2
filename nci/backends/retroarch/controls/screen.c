#include "backends/retroarch/controls/screen.h"

#include "backends/common/paths.h"
#include "backends/common/saved_files.h"
#include "backends/retroarch/controls/stale_picture.h"
#include "backends/retroarch/input/sequencer.h"
#include "backends/retroarch/states/state_backup.h"
#include "base/file.h"

#include <string.h>
#include <unistd.h>

#define PNG_LIMIT ((size_t)64 * 1024 * 1024)
#define WRITE_PATIENCE (5 * SECONDS)
#define UNSEEN_POLLS 20
/* Where the game's name is unknown, a picture must stay the only new one for this long. */
#define ALONE_POLLS 12
/* The white flash with which RetroArch marks a picture takes 726 ms to fade. */
#define FLASH_TIME (800 * MILLISECONDS)
#define NO_FLASH "2"
#define DATED_END "-000000-000000.png"

/* RetroArch names a picture GAME-YYMMDD-HHMMSS.png; with auto_screenshot_filename off, GAME.png. */
static bool has_date(const char *name)
{
    return g_regex_match_simple("-[0-9]{6}-[0-9]{6}\\.png$", name, G_REGEX_RAW, 0);
}

static bool is_dated(const struct ra_places *places, const char *path)
{
    g_autofree char *name = g_path_get_basename(path);
    if (!has_date(name))
        return false;
    name[strlen(name) - strlen(DATED_END)] = '\0';
    return !*places->game || g_str_equal(name, places->game);
}

static bool is_name_taken(const struct ra_places *places)
{
    /* File times, and RetroArch's clock, lag ours by up to a tick. */
    int64_t second = (g_get_real_time() - 20 * MILLISECONDS) / SECONDS;
    for (unsigned i = 0; i < places->folders->len; i++) {
        g_autoptr(GDir) dir = g_dir_open(places->folders->pdata[i], 0, NULL);
        for (const char *name; dir && (name = g_dir_read_name(dir));) {
            if (!g_str_has_prefix(name, places->game) || !is_dated(places, name))
                continue;
            g_autofree char *path = g_build_filename(places->folders->pdata[i], name, NULL);
            g_autofree char *real = ra_places_resolve(places, path);
            int64_t ahead = real ? ra_paths_modified(real) / SECONDS - second : -1;
            if (ahead == 0 || ahead == 1)
                return true;
        }
    }
    return false;
}

/* A picture taken in the same second as the last would replace it. */
static bool wait_for_free_name(struct retroarch *ra, const struct ra_places *places,
                               struct emu_error *err)
{
    while (is_name_taken(places)) {
        if (!task_sleep(ra->loop, 50 * MILLISECONDS, err))
            return false;
    }
    return true;
}

/* A file, which all our processes share. It was last written when the last picture was. */
static char *flash_path(const struct retroarch *ra)
{
    return g_strconcat(ra->remembered.path, ".flash", NULL);
}

static bool flash_shows_in_pictures(struct retroarch *ra)
{
    g_autoptr(ra_settings) settings = ra_settings_now(ra);
    const char *flash = ra_config_text(&settings->config, "notification_show_screenshot_flash");
    return ra_settings_pictures_window(settings) &&
           ra_settings_on(settings, "menu_enable_widgets", true) && g_strcmp0(flash, NO_FLASH) != 0;
}

static void note_flash(struct retroarch *ra)
{
    g_autofree char *path = flash_path(ra);
    if (flash_shows_in_pictures(ra))
        file_write_unsynced(path, "\n", 1, NULL);
}

/* A picture of the window that follows another too soon is washed out by that one's flash. */
static bool wait_out_flash(struct retroarch *ra, struct emu_error *err)
{
    g_autofree char *path = flash_path(ra);
    int64_t left = ra_paths_modified(path) + FLASH_TIME - g_get_real_time();
    return left <= 0 || task_sleep(ra->loop, MIN(left, FLASH_TIME), err);
}

/* The whole pictures that RetroArch may have written since the key. */
static GPtrArray *new_pictures(struct ra_watch *watch)
{
    ra_watch_update(watch);
    GPtrArray *paths = ra_watch_written(watch);
    for (unsigned i = paths->len; i-- > 0;) {
        const char *path = paths->pdata[i];
        bool named = is_dated(watch->places, path) || ra_places_holds(watch->places, path) ||
                     g_hash_table_contains(watch->linked, path);
        if (!named || !ra_files_png_is_whole(path))
            g_ptr_array_remove_index_fast(paths, i);
    }
    return paths;
}

static char *wait_for_picture(struct ra_sequencer *sequencer, struct ra_watch *watch,
                              struct emu_error *err)
{
    const struct ra_places *places = watch->places;
    int64_t deadline = loop_now() + MAX(WRITE_PATIENCE, sequencer->ra->memory.timeout);
    for (unsigned alone = 0; loop_now() < deadline;) {
        g_autoptr(GPtrArray) paths = new_pictures(watch);
        if (paths->len > 1) {
            emu_fail(err, EMU_BUSY,
                     "another picture was taken at the same moment, and both are left in %s; try "
                     "again",
                     places->likeliest);
            return NULL;
        }
        if (paths->len == 1 && (*places->game || ++alone > ALONE_POLLS))
            return g_strdup(paths->pdata[0]);
        if (!ra_sequencer_do(sequencer, STEP_WAIT, 1, err))
            return NULL;
    }
    g_autofree char *what = g_strdup_printf("write a picture to %s", places->likeliest);
    ra_sequencer_ignored(sequencer, RA_ASKED_PICTURE, what, err);
    return NULL;
}

static char *take_picture(struct ra_sequencer *sequencer, struct ra_watch *watch,
                          struct emu_error *err)
{
    if (!ra_sequencer_do(sequencer, STEP_PRESS, KEY_SCREENSHOT, err))
        return NULL;
    return wait_for_picture(sequencer, watch, err);
}

static bool read_picture(const char *path, GBytes **png, struct emu_error *err)
{
    GString *content = file_read(path, PNG_LIMIT, err);
    *png = content ? g_string_free_to_bytes(content) : NULL;
    return content != NULL;
}

static bool capture_plainly(struct ra_sequencer *sequencer, const struct ra_places *places,
                            GBytes **png, struct emu_error *err)
{
    struct ra_watch watch;
    g_autofree char *path = NULL;
    if (ra_watch_begin(&watch, &sequencer->ra->inotify, places, err))
        path = take_picture(sequencer, &watch, err);
    ra_watch_end(&watch);
    if (!path || !png)
        return path != NULL;
    bool ok = read_picture(path, png, err);
    unlink(path);
    return ok;
}

/* The player has a GAME.png, which RetroArch overwrites if it does not name pictures by time. */
static bool capture_with_backup(struct ra_sequencer *sequencer, const struct ra_places *places,
                                GBytes **png, struct emu_error *err)
{
    struct ra_backup backup;
    g_autofree char *path = NULL;
    if (ra_backup_open(&backup, sequencer->ra, places, err) && ra_backup_prepare(&backup, 0, err))
        path = take_picture(sequencer, &backup.watch, err);
    bool ok = path && ra_backup_claim(&backup, path, err) && ra_backup_answered(&backup, err) &&
              (png ? read_picture(path, png, err) : ra_backup_keep(&backup, NULL, path, err));
    return ra_backup_close(&backup, err) && ok;
}

static bool has_undated_strangers(const struct ra_places *places)
{
    g_autoptr(GDir) dir = g_dir_open(places->likeliest, 0, NULL);
    for (const char *name; dir && (name = g_dir_read_name(dir));) {
        if (g_str_has_suffix(name, ".png") && !ra_places_holds(places, name) && !has_date(name))
            return true;
    }
    return false;
}

/* Without a status, the game's name is at best a guess. */
static bool check_can_capture(const struct ra_sequencer *sequencer, const struct ra_places *places,
                              struct emu_error *err)
{
    g_autoptr(ra_settings) settings = ra_settings_now(sequencer->ra);
    bool may_be_another =
        !*places->game || (!sequencer->game.game[0] && has_undated_strangers(places));
    if (places->expected && access(places->expected, W_OK) != 0)
        return emu_fail(err, EMU_UNSUPPORTED, "the screenshot folder %s is not writable",
                        places->expected);
    if (may_be_another && !ra_settings_on(settings, "auto_screenshot_filename", true))
        return emu_fail(err, EMU_UNSUPPORTED,
                        "with auto_screenshot_filename off, RetroArch would overwrite the picture "
                        "that is named as the game, and that name is unknown; turn it on");
    return true;
}

static bool capture(struct ra_sequencer *sequencer, GBytes **png, struct emu_error *err)
{
    struct retroarch *ra = sequencer->ra;
    g_autoptr(ra_places) places = ra_places_of_pictures(ra, sequencer->game.game, true, err);
    /* A picture that is only to be kept can be asked for unseen. */
    if (!places)
        return !png && ra_sequencer_do(sequencer, STEP_PRESS, KEY_SCREENSHOT, err) &&
               ra_sequencer_do(sequencer, STEP_WAIT, UNSEEN_POLLS, err);
    if (!check_can_capture(sequencer, places, err) || !ra_backup_recover(ra, places, err) ||
        !wait_out_flash(ra, err) || !wait_for_free_name(ra, places, err) ||
        !task_may_continue(ra->loop, err))
        return false;

    g_autoptr(GPtrArray) at_risk = ra_places_files(places);
    task_shield(ra->loop);
    bool ok =
        (at_risk->len > 0 ? capture_with_backup : capture_plainly)(sequencer, places, png, err);
    task_unshield(ra->loop);
    note_flash(ra);
    return ok;
}

bool ra_screen_capture(void *backend, GBytes **png, struct emu_error *err)
{
    struct ra_sequencer sequencer;
    return ra_sequencer_begin_blind(&sequencer, backend, err) && capture(&sequencer, png, err);
}

bool ra_screen_picture(void *backend, struct emu_picture *picture, struct emu_error *err)
{
    struct ra_sequencer sequencer;
    if (!ra_sequencer_begin_blind(&sequencer, backend, err))
        return false;
    g_autoptr(ra_settings) settings = ra_settings_now(backend);
    picture->of_window = ra_settings_pictures_window(settings);
    if (!ra_stale_examine(&sequencer, picture, err))
        return false;
    return picture->png || capture(&sequencer, &picture->png, err);
}

bool ra_screen_check(void *backend, struct emu_error *err)
{
    struct ra_sequencer sequencer;
    if (!ra_sequencer_begin_blind(&sequencer, backend, err))
        return false;
    g_autoptr(ra_places) places = ra_places_of_pictures(backend, sequencer.game.game, true, err);
    return places && check_can_capture(&sequencer, places, err);
}
