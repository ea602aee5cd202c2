#include "emulator/emu.h"

#include "emulator/control.h"
#include "emulator/private.h"

struct emu *emu_open(struct loop *loop, const struct emu_options *options, struct emu_error *err)
{
    struct sockaddr_in address;
    const struct backend_type *type = backend_type_find(options->backend, err);
    if (!type || !net_resolve(options->host, options->port, &address, err))
        return NULL;
    void *backend = type->open(loop, options, &address, err);
    if (!backend)
        return NULL;

    struct emu *emu = g_new(struct emu, 1);
    *emu = (struct emu){.loop = loop, .options = options, .type = type, .backend = backend};
    g_autofree char *endpoint = net_endpoint_key(&address);
    g_autofree char *lock_name = g_strdup_printf("emufs-turn-%s-%s", type->id, endpoint);
    action_lock_init(&emu->lock, loop, lock_name);
    return emu;
}

void emu_close(struct emu *emu)
{
    task_shield(emu->loop);
    for (int player = 0; player < EMU_PLAYERS; player++) {
        if (emu->holding[player])
            emu_hold(emu, player, 0, NULL);
    }
    emu->type->close(emu->backend);
    task_unshield(emu->loop);
    action_lock_clear(&emu->lock);
    g_free(emu);
}

struct loop *emu_loop(const struct emu *emu)
{
    return emu->loop;
}

const struct emu_options *emu_options(const struct emu *emu)
{
    return emu->options;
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
    return emu->changes;
}

bool emu_status(struct emu *emu, struct emu_status *status, struct emu_error *err)
{
    if (emu->type->status(emu->backend, status, err))
        return true;
    *status = (struct emu_status){.state = EMU_STATE_OFFLINE};
    return false;
}

bool emu_version(struct emu *emu, struct emu_status *status, struct emu_error *err)
{
    return (emu->type->version ? emu->type->version : emu->type->status)(emu->backend, status, err);
}

bool emu_setting(struct emu *emu, const char *name, char **value, struct emu_error *err)
{
    return emu->type->setting(emu->backend, name, value, err);
}

const char *const *emu_setting_names(const struct emu *emu)
{
    return emu->type->setting_names;
}

void emu_diagnose(struct emu *emu, struct emu_diagnosis *diagnosis)
{
    emu->type->diagnose(emu->backend, diagnosis);
}
