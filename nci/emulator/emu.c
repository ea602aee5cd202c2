#include "emulator/emu.h"

#include "emulator/private.h"

struct loop *emu_loop(const struct emu *emu)
{
    return emu->loop;
}

const struct emu_options *emu_options(const struct emu *emu)
{
    return emu->options;
}

const struct emu_limits *emu_limits(const struct emu *emu)
{
    return &emu->limits;
}

const char *emu_id(const struct emu *emu)
{
    return emu->type->id;
}

const char *emu_name(const struct emu *emu)
{
    return emu->type->name;
}

bool emu_may_change(const struct emu *emu, struct emu_error *err)
{
    if (emu->options->read_only)
        return emu_fail(err, EMU_READ_ONLY, "--read-only is set; start again without it");
    return true;
}

uint64_t emu_changes(const struct emu *emu)
{
    return emu->changes + (emu->type->changes ? emu->type->changes(emu->backend) : 0);
}

uint64_t emu_map_revision(const struct emu *emu)
{
    return emu->type->map_revision ? emu->type->map_revision(emu->backend) : 0;
}

bool emu_status(struct emu *emu, struct emu_status *status, struct emu_error *err)
{
    bool ok = emu->type->status(emu->backend, status, err);
    if (!ok)
        *status = (struct emu_status){.state = EMU_STATE_OFFLINE};
    status->loads_games = emu->type->games != NULL;
    return ok;
}

bool emu_counts_frames(const struct emu *emu)
{
    return emu->type->counts_frames || emu->type->games;
}

bool emu_frame(struct emu *emu, uint64_t *frame, struct emu_error *err)
{
    struct emu_status status;
    if (!emu_offers(emu, emu_counts_frames(emu),
                    "count frames; the built-in emulator (--game FILE) and BizHawk can", err))
        return false;
    if (!emu_status(emu, &status, err) || !emu_require_game(&status, err))
        return false;
    *frame = status.frame;
    return true;
}

bool emu_is_current(const struct emu *emu, uint64_t generation)
{
    return emu->type->is_current && emu->type->is_current(emu->backend, generation);
}

bool emu_version(struct emu *emu, struct emu_status *status, struct emu_error *err)
{
    return (emu->type->version ? emu->type->version : emu->type->status)(emu->backend, status, err);
}

bool emu_setting(struct emu *emu, const char *name, char **value, struct emu_error *err)
{
    if (!emu->type->settings)
        return emu_fail(err, EMU_NOT_FOUND, "there is no setting \"%s\": %s shows none", name,
                        emu_name(emu));
    return emu->type->settings->get(emu->backend, name, value, err);
}

const char *const *emu_setting_names(const struct emu *emu)
{
    static const char *const none[] = {NULL};
    return emu->type->settings ? emu->type->settings->names : none;
}

bool emu_list_settings(struct emu *emu, GPtrArray *names, struct emu_error *err)
{
    const struct backend_settings *settings = emu->type->settings;
    for (const char *const *name = emu_setting_names(emu); *name; name++)
        g_ptr_array_add(names, g_strdup(*name));
    return !settings || !settings->list || settings->list(emu->backend, names, err);
}

void emu_diagnose(struct emu *emu, struct emu_diagnosis *diagnosis)
{
    emu->type->diagnose(emu->backend, diagnosis);
    if (diagnosis->inspect && diagnosis->game_is_safe)
        diagnosis->inspect(emu, diagnosis);
}
