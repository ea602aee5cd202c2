/* The inside of struct emu, for the files of this folder. */
#pragma once

#include "emulator/action_lock.h"
#include "emulator/backend.h"

struct emu {
    struct loop *loop;
    const struct emu_options *options;
    const struct backend_type *type;
    void *backend;
    struct emu_limits limits;
    struct action_lock lock;
    uint64_t changes;
    bool holding[EMU_PLAYERS]; /* this process may have left buttons down */

    GQueue observers;
    uint64_t frames_observed, observed_runs;
    uint64_t sampled_frame;

    emu_deed_fn *on_deed;
    void *deed_data;
};

/* The one place that reports an optional part of a back end as absent. `what` completes "cannot".
 */
static inline bool emu_offers(const struct emu *emu, bool present, const char *what,
                              struct emu_error *err)
{
    return present || emu_fail(err, EMU_UNSUPPORTED, "%s cannot %s", emu->type->name, what);
}

/* Around an action that changes the game. The second returns `ok`. */
WAITS bool emu_begin_change(struct emu *emu, struct emu_error *err);
bool emu_end_change(struct emu *emu, bool ok);

/* As emu_end_change, for an action that is a reset or a load. */
WAITS bool emu_end_jump(struct emu *emu, bool ok);
