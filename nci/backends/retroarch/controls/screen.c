#include "backends/retroarch/controls/screen.h"

#include "backends/retroarch/input/sequencer.h"
#include "backends/retroarch/setup/config.h"
#include "backends/retroarch/states/files.h"
#include "base/file.h"

#include <unistd.h>

#define PNG_LIMIT ((size_t)64 * 1024 * 1024)
#define WRITE_PATIENCE (5 * SECONDS)
#define UNSEEN_POLLS 20

char *screen_folder(struct retroarch *ra, struct emu_error *err)
{
    if (!net_is_loopback(&ra->address)) {
        emu_fail(err, EMU_UNSUPPORTED,
                 "RetroArch keeps its pictures on its own machine; run emufs there to see them");
        return NULL;
    }
    g_autoptr(ra_config) config = config_load(ra->options, &ra->address, err);
    if (!config)
        return NULL;
    g_autofree char *folder = config_folder(config, "screenshot_directory");
    if (!config->path)
        emu_fail(err, EMU_UNSUPPORTED,
                 "RetroArch's screenshot folder is unknown; name its retroarch.cfg with --config");
    else if (!folder || config_switch(config, "screenshots_in_content_dir", false))
        emu_fail(err, EMU_UNSUPPORTED,
                 "RetroArch puts screenshots beside the game; set screenshot_directory, and "
                 "screenshots_in_content_dir = \"false\", in %s",
                 config->path);
    else if (access(folder, R_OK | W_OK | X_OK) != 0)
        emu_fail(
            err, EMU_UNSUPPORTED,
            "the screenshot folder %s is missing or not writable; fix that and restart RetroArch",
            folder);
    else
        return g_steal_pointer(&folder);
    return NULL;
}

/* Pictures are named by the second, so one taken in the same second as the last would replace it.
 * Waits until that cannot happen, and returns the pictures that are there. */
static GHashTable *wait_for_free_name(struct retroarch *ra, const char *folder, const char *prefix,
                                      struct emu_error *err)
{
    for (;;) {
        g_autoptr(GHashTable) present =
            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
        g_autoptr(GPtrArray) paths = files_below(folder, prefix);
        /* File times, and RetroArch's clock, lag ours by up to a tick. */
        int64_t second = (g_get_real_time() - 20 * MILLISECONDS) / SECONDS;
        bool taken = false;
        for (unsigned i = 0; i < paths->len; i++) {
            int64_t ahead = files_modified(paths->pdata[i]) / SECONDS - second;
            taken |= ahead == 0 || ahead == 1;
            g_hash_table_add(present, g_strdup(paths->pdata[i]));
        }
        if (!taken)
            return g_steal_pointer(&present);
        if (!task_sleep(ra->loop, 50 * MILLISECONDS, err))
            return NULL;
    }
}

static char *wait_for_picture(struct sequencer *sequencer, const char *folder, const char *prefix,
                              GHashTable *present, struct emu_error *err)
{
    int64_t deadline = loop_now() + MAX(WRITE_PATIENCE, sequencer->ra->memory.timeout);
    while (loop_now() < deadline) {
        g_autoptr(GPtrArray) paths = files_below(folder, prefix);
        for (unsigned i = 0; i < paths->len; i++) {
            if (!g_hash_table_contains(present, paths->pdata[i]) &&
                files_png_is_whole(paths->pdata[i]))
                return g_strdup(paths->pdata[i]);
        }
        if (!sequencer_do(sequencer, STEP_WAIT, 1, err))
            return NULL;
    }
    emu_fail(err, EMU_TIMEOUT,
             "RetroArch wrote no picture to %s; close its menu if that is open, and check that "
             "--config names the file that it runs with",
             folder);
    return NULL;
}

static bool take_away(const char *path, GBytes **png, struct emu_error *err)
{
    GString *content = file_read(path, PNG_LIMIT, err);
    unlink(path);
    *png = content ? g_string_free_to_bytes(content) : NULL;
    return content != NULL;
}

bool screen_capture(void *backend, GBytes **png, struct emu_error *err)
{
    struct retroarch *ra = backend;
    struct sequencer sequencer;
    if (!sequencer_begin_blind(&sequencer, ra, err))
        return false;
    g_autofree char *folder = screen_folder(ra, err);
    /* A picture that is only to be kept can be asked for unseen. */
    if (!folder)
        return !png && sequencer_do(&sequencer, STEP_PRESS, KEY_SCREENSHOT, err) &&
               sequencer_do(&sequencer, STEP_WAIT, UNSEEN_POLLS, err);

    g_autofree char *prefix =
        g_strconcat(sequencer.game.game, *sequencer.game.game ? "-" : "", NULL);
    g_autoptr(GHashTable) present = wait_for_free_name(ra, folder, prefix, err);
    if (!present || !sequencer_do(&sequencer, STEP_PRESS, KEY_SCREENSHOT, err))
        return false;
    task_shield(ra->loop);
    g_autofree char *path = wait_for_picture(&sequencer, folder, prefix, present, err);
    task_unshield(ra->loop);
    return path && (!png || take_away(path, png, err));
}
