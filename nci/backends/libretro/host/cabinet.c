#include "backends/libretro/host/cabinet.h"

#include "backends/libretro/battery.h"
#include "base/work.h"

#include <stdlib.h>

struct battery_job {
    struct lr_battery *battery;
    GByteArray *ram;
};

static bool store_job(void *data, struct emu_error *err)
{
    const struct battery_job *job = data;
    return lr_battery_store(job->battery, job->ram->data, job->ram->len, err);
}

static bool store(struct cabinet *cabinet, struct emu_error *err)
{
    struct child *child = cabinet->child;
    if (!child || !child->mirror)
        return true;
    err = EMU_ERROR_OR_OWN(err);
    uint64_t saves = child->board->saves;
    g_autoptr(GByteArray) ram = save_mirror_get(child->mirror);
    struct battery_job job = {cabinet->battery, ram};
    bool ok = ram->len == 0 || work_run(cabinet->loop, store_job, &job, err);
    g_strlcpy(child->board->warning, ok ? "" : err->text, sizeof child->board->warning);
    child->board->saves_stored = saves;
    return ok;
}

/* A file that another program has changed is that program's wish; any other failure would lose the
 * player's progress. The game is left halted, so that it saves nothing more. */
static bool store_before_leaving(struct cabinet *cabinet, struct emu_error *err)
{
    err = EMU_ERROR_OR_OWN(err);
    if (cabinet->child && cabinet->child->mirror)
        child_halt(cabinet->child, true);
    return store(cabinet, err) || err->code == EMU_BUSY;
}

static bool fit_battery(struct cabinet *cabinet, struct child *child, struct emu_error *err)
{
    g_autoptr(GByteArray) ram = child->mirror ? save_mirror_get(child->mirror) : NULL;
    if (!ram || ram->len == 0)
        return true;
    if (!lr_battery_load(cabinet->battery, ram->data, ram->len, err))
        return false;
    save_mirror_put(child->mirror, ram->data, ram->len);
    return child_give_battery(child, err);
}

static bool is_same_file(const char *a, const char *b)
{
    g_autofree char *real_a = realpath(a, NULL);
    g_autofree char *real_b = realpath(b, NULL);
    return g_str_equal(real_a ? real_a : a, real_b ? real_b : b);
}

void cabinet_post(struct cabinet *cabinet)
{
    if (!cabinet->child)
        return;
    cabinet->child->board->speed = cabinet->speed;
    cabinet->child->board->slot = cabinet->slot;
}

/* Takes over both, which may be NULL. Clients never find a gap between two games. */
static void replace(struct cabinet *cabinet, struct child *child, char *path)
{
    g_autoptr(child_t) old = cabinet->child;
    cabinet->child = child;
    cabinet->serial++;
    g_free(cabinet->path);
    cabinet->path = path;
    cabinet_post(cabinet);
    if (old)
        child_stop(old);
}

static bool load(struct cabinet *cabinet, const char *path, struct emu_error *err)
{
    if (!*path && !cabinet->path)
        return emu_fail(err, EMU_NO_GAME, "there is no game to start again; give a file's path");
    path = *path ? path : cabinet->path;
    bool has_battery = cabinet->battery && is_same_file(path, cabinet->settings[LR_SETTING_GAME]);
    g_autoptr(child_t) child =
        child_start(cabinet->loop, cabinet->program, cabinet->settings, path, has_battery, err);
    if (!child)
        return false;
    if (!store_before_leaving(cabinet, err) || !fit_battery(cabinet, child, err)) {
        child_halt(cabinet->child, false);
        child_stop(child);
        return false;
    }
    replace(cabinet, g_steal_pointer(&child), g_strdup(path));
    return true;
}

static bool take_settings(struct cabinet *cabinet, const char *const settings[LR_SETTINGS],
                          struct emu_error *err)
{
    if (*settings[LR_SETTING_SRAM]) {
        cabinet->battery =
            lr_battery_open(settings[LR_SETTING_SRAM], settings[LR_SETTING_GAME], err);
        if (!cabinet->battery)
            return false;
    }
    for (int setting = 0; setting < LR_SETTINGS; setting++)
        cabinet->settings[setting] = g_strdup(settings[setting]);
    return true;
}

static bool check_settings(const struct cabinet *cabinet, const char *const settings[LR_SETTINGS],
                           struct emu_error *err)
{
    for (int setting = LR_SETTING_GAME + 1; setting < LR_SETTINGS; setting++) {
        if (*settings[setting] && !is_same_file(settings[setting], cabinet->settings[setting]))
            return emu_fail(err, EMU_BUSY, "this share was started %s --%s; leave it out to join",
                            *cabinet->settings[setting] ? "with another" : "without",
                            lr_setting_option((enum lr_setting)setting));
    }
    return true;
}

static bool join(struct cabinet *cabinet, const char *const settings[LR_SETTINGS], const char *game,
                 bool *loaded, struct emu_error *err)
{
    bool first = !cabinet->settings[LR_SETTING_GAME];
    if (first && !take_settings(cabinet, settings, err))
        return false;
    if (*game && cabinet->path && !is_same_file(game, cabinet->path))
        return emu_fail(err, EMU_BUSY, "this share runs another game, %s; leave --game out to join",
                        cabinet->path);
    if (!check_settings(cabinet, settings, err))
        return false;
    bool running = cabinet->child && !cabinet->child->dead;
    if (!*game || running)
        return true;
    *loaded = load(cabinet, game, err);
    return *loaded;
}

static void enter(struct cabinet *cabinet)
{
    task_lock(cabinet->loop, &cabinet->busy, NULL);
}

static bool leave(struct cabinet *cabinet, bool ok)
{
    task_unlock(&cabinet->busy);
    return ok;
}

bool cabinet_join(struct cabinet *cabinet, const char *const settings[LR_SETTINGS],
                  const char *game, bool *loaded, struct emu_error *err)
{
    enter(cabinet);
    return leave(cabinet, join(cabinet, settings, game, loaded, err));
}

bool cabinet_load(struct cabinet *cabinet, const char *path, struct emu_error *err)
{
    enter(cabinet);
    return leave(cabinet, load(cabinet, path, err));
}

bool cabinet_close(struct cabinet *cabinet, struct emu_error *err)
{
    enter(cabinet);
    bool ok = store_before_leaving(cabinet, err);
    if (ok)
        replace(cabinet, NULL, NULL);
    else
        child_halt(cabinet->child, false);
    return leave(cabinet, ok);
}

bool cabinet_store(struct cabinet *cabinet, struct emu_error *err)
{
    enter(cabinet);
    return leave(cabinet, store(cabinet, err));
}

bool cabinet_shut(struct cabinet *cabinet, struct emu_error *err)
{
    enter(cabinet);
    if (cabinet->child)
        child_stop(cabinet->child);
    bool ok = store(cabinet, err);
    replace(cabinet, NULL, NULL);
    g_clear_pointer(&cabinet->battery, lr_battery_close);
    return leave(cabinet, ok);
}
