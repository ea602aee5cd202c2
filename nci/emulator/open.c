#include "emulator/open.h"

#include "emulator/control.h"
#include "emulator/private.h"

struct emu *emu_open(struct loop *loop, const struct emu_options *options, struct emu_error *err)
{
    const struct backend_type *type = options->backend;
    struct backend_info info = {0};
    void *backend = type->open(loop, options, &info, err);
    if (!backend)
        return NULL;

    struct emu *emu = g_new(struct emu, 1);
    *emu = (struct emu){
        .loop = loop, .options = options, .type = type, .backend = backend, .limits = info.limits};
    /* Other releases of emufs know the lock by this name too. */
    g_autofree char *lock_name = g_strdup_printf("emufs-turn-%s-%s", type->id, info.identity);
    action_lock_init(&emu->lock, loop, *info.identity ? lock_name : NULL);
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
