#include "emulator/emu.h"

#include "emulator/control.h"
#include "emulator/private.h"

#include <string.h>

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
    g_autofree char *turn_name = g_strdup_printf("emufs-turn-%s-%s", type->id, endpoint);
    turn_init(&emu->turn, loop, turn_name);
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
    turn_clear(&emu->turn);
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

const char *emu_state_name(enum emu_state state)
{
    static const char *const names[] = {
        [EMU_STATE_OFFLINE] = "offline",         [EMU_STATE_UNKNOWN] = "unknown",
        [EMU_STATE_CONTENTLESS] = "contentless", [EMU_STATE_PLAYING] = "playing",
        [EMU_STATE_PAUSED] = "paused",
    };
    return names[state];
}

bool emu_require_game(const struct emu_status *status, struct emu_error *err)
{
    switch (status->state) {
    case EMU_STATE_OFFLINE:
        return emu_fail(err, EMU_REFUSED, "the emulator is not running");
    case EMU_STATE_UNKNOWN:
        return emu_fail(err, EMU_UNSUPPORTED,
                        "this needs the emulator's status, which --no-status forbids asking for; "
                        "install the core's .info file and drop that option");
    case EMU_STATE_CONTENTLESS:
        return emu_fail(err, EMU_NO_GAME, "no game is loaded; load one in the emulator");
    default:
        return true;
    }
}

bool emu_same_game(const struct emu_status *a, const struct emu_status *b)
{
    return emu_require_game(a, NULL) && emu_require_game(b, NULL) &&
           strcmp(a->system, b->system) == 0 && strcmp(a->game, b->game) == 0 &&
           strcmp(a->crc32, b->crc32) == 0 && strcmp(a->hash, b->hash) == 0;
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
