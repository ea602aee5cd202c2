#include "features/session.h"

#include "emulator/open.h"
#include "features/live/freeze.h"
#include "features/live/sampler.h"
#include "features/play/achievements/achievements.h"
#include "features/search/pointer_scan.h"
#include "features/search/search.h"
#include "features/search/snapshot_store.h"
#include "features/store/inheritance.h"
#include "features/store/stored_labels.h"
#include "features/store/types.h"
#include "features/store/variables.h"

struct session *session_open(struct loop *loop, const struct emu_options *options,
                             struct emu_error *err)
{
    const char *system = options->system;
    if (system && !console_find(system)) {
        g_autofree char *ids = console_ids();
        emu_fail(err, EMU_INVALID, "--system knows no \"%s\"; it takes: %s", system, ids);
        return NULL;
    }
    struct emu *emu = emu_open(loop, options, err);
    if (!emu)
        return NULL;
    struct session *session = g_new0(struct session, 1);
    session->emu = emu;
    session->on_game = inheritance_meet;
    session->variables = variables_new();
    session->labels = stored_labels_new();
    session->types = types_new();
    session->searches = searches_new();
    session->pointer_scans = pointer_scans_new();
    session->sampler = sampler_new(session);
    session->freezes = freezes_new(session);
    session->snapshots = snapshot_store_new();
    session->achievements = achievements_new(session);
    return session;
}

void session_close(struct session *session)
{
    achievements_stop(session->achievements);
    sampler_free(session->sampler);
    freezes_free(session->freezes);
    g_hash_table_unref(session->pointer_scans);
    g_hash_table_unref(session->searches);
    snapshot_store_free(session->snapshots);
    stored_labels_free(session->labels);
    g_clear_pointer(&session->previous, name_file_unref);
    g_free(session->names_warning);
    variables_free(session->variables);
    session_drop_game(session);
    emu_close(session->emu);
    achievements_free(session->achievements);
    types_free(session->types);
    g_free(session);
}
