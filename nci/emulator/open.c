#include "emulator/open.h"

#include "emulator/control.h"
#include "emulator/private.h"

struct emu *emu_open(struct loop *loop, const struct backend_type *type,
                     const struct emu_options *options, struct emu_error *err)
{
    struct sockaddr_in address;
    if (!net_resolve(options->host, options->port, &address, err))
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
