#include "features/loading.h"

#include "emulator/control.h"
#include "emulator/games.h"
#include "features/labels/beside.h"
#include "features/live/sampler.h"
#include "features/play/achievements/achievements.h"

static void take_names(struct session *session)
{
    g_autofree char *rom = NULL;
    g_autoptr(game_t) game = session_game(session, NULL);
    /* An import would make the build's folder, and a build that has one inherits nothing more. */
    if (!game || session->names_warning || !emu_game_path(session->emu, &rom, NULL))
        return;
    struct emu_error err;
    if (labels_import_beside(session, game, rom, &err))
        return;
    g_free(session->names_warning);
    session->names_warning = g_strdup(err.text);
}

bool loading_start(struct session *session, struct emu_error *err)
{
    bool loaded = false;
    if (!emu_start(session->emu, &loaded, err))
        return false;
    if (loaded)
        take_names(session);
    return true;
}

bool loading_load(struct session *session, const char *path, struct emu_error *err)
{
    struct emu *emu = session->emu;
    if (!emu_may_change(emu, err) || !emu_lock(emu, err))
        return false;
    bool ok = emu_load_game(emu, path, err);
    if (ok) {
        /* The game is loaded by now, so it gets its names even after Ctrl-C. */
        task_shield(emu_loop(emu));
        take_names(session);
        achievements_catch_up(session);
        task_unshield(emu_loop(emu));
        sampler_catch_up(session->sampler);
    }
    emu_unlock(emu);
    return ok;
}
